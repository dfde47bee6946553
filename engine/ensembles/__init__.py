"""The three ensembles, and the machinery that grows and scores them member by member."""
