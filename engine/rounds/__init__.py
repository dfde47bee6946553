"""One round, one tree and one case, read back from a stored fit. Nothing here refits."""
