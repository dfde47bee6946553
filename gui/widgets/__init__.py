"""The theme, and widgets that are handed text and know no model."""
