"""Which model is ahead on the same cases, and whether the gap can be believed."""
