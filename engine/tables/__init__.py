"""Users' tables: from a file as it was saved to the training, validation and test cases."""

from engine.tables.options import AmbiguityError, ReadOptions
from engine.tables.reading import parse_table, read_table, sheet_names
from engine.tables.source import TableSource
from engine.tables.table import Column, Table

__all__ = [
    "AmbiguityError",
    "Column",
    "ReadOptions",
    "Table",
    "TableSource",
    "parse_table",
    "read_table",
    "sheet_names",
]
