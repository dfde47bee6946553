"""Data sets: what a case is, where cases come from, and how they are split."""
