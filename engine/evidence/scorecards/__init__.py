"""Scoring anybody's predictions, with the working."""
