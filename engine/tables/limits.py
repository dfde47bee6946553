"""How much a table may hold."""

from engine.common.errors import InputError

MAX_FILE_BYTES = 2_000_000_000
MAX_LINE_LENGTH = 2_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000
# A sheet is unpacked whole, at 32 bytes for every cell of its rectangle, empty or not.
MAX_SHEET_CELLS = 40_000_000


def check_bytes(size: int, what: str) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{what} {size / 1e9:,.2f} GB; the limit is {MAX_FILE_BYTES / 1e9:g} GB.")


def check_shape(rows: int, columns: int) -> None:
    sizes = ("rows", rows, MAX_ROWS), ("columns", columns, MAX_COLUMNS), ("cells", rows * columns, MAX_CELLS)
    for what, count, limit in sizes:
        if count > limit:
            raise InputError(f"The table has more than {limit:,} {what}, which is the limit.")
