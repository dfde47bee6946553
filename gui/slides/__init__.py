"""Slides: their thumbnails, their titles, the clicker, and fitting the next one ahead."""
