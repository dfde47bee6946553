"""Choosing among candidates: pins, thresholds, cross-validation and the sealed test set."""
