"""The Lessons tab: is this claim true? Guess, then watch the experiment."""
