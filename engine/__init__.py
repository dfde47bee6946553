"""Ensemble Lab."""
