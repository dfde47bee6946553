"""Editing the points on a map. A tab shows an `EditBar`, and gives each of its maps a `PointEditor`."""
