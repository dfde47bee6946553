"""Widgets that are handed arrays and draw them."""
