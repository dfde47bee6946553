"""Shapley values for the window: one case as a waterfall, and all validation cases as a swarm."""
