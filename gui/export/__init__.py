"""Exporting tabs and plots as pictures, animations, tables and a report."""
