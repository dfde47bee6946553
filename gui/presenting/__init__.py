"""Presenting: full screen, enlarged plots, a clicker's keys and the list of shortcuts."""
