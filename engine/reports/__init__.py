"""Results in forms that leave the program: text, JSON, tables and code."""
