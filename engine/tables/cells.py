"""The text of one column, packed so that millions of cells take no more room than their file."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from engine.common.arrays import Ints


class ColumnText:
    def __init__(self, name: str, tick: Callable[[], None]) -> None:
        self.name = name
        self.tick = tick  # called between pieces of work, so that a long job can be cancelled
        self._packed = bytearray()
        self._ends = [0]
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def mentions(self, text: str) -> bool:
        return text.encode() in self._packed

    def filled_count(self) -> int:
        return sum(bool(text.strip()) for block in self.blocks() for text in block.split("\n"))

    def extend(self, cells: Sequence[str]) -> None:
        block = "\n".join(cells)
        if block.count("\n") >= len(cells):
            block = "\n".join([cell.replace("\n", " ") for cell in cells])
        self._packed += block.encode(errors="replace")
        self._ends.append(len(self._packed))
        self._count += len(cells)

    def blocks(self) -> Iterator[str]:
        """The cells, some hundreds at a time, with a line break between neighbours."""
        for start, end in pairwise(self._ends):
            self.tick()
            yield self._packed[start:end].decode()

    def without(self, rows: Ints) -> "ColumnText":
        kept, dropped, first = ColumnText(self.name, self.tick), set(rows.tolist()), 0
        for block in self.blocks():
            texts = block.split("\n")
            if rest := [text for row, text in enumerate(texts, first) if row not in dropped]:
                kept.extend(rest)
            first += len(texts)
        return kept

    def last(self, count: int) -> "ColumnText":
        tail = ColumnText(self.name, self.tick)
        tail.extend("\n".join(deque(self.blocks(), count)).rsplit("\n", count)[-count:])
        return tail

    def distinct(self) -> tuple[list[str], Ints]:
        """The different texts in order of appearance, and each row's index among them."""
        index: dict[str, int] = {}
        codes = []
        for block in self.blocks():
            texts = block.split("\n")
            for text in dict.fromkeys(texts):
                index.setdefault(text, len(index))
            codes.append(np.fromiter(map(index.__getitem__, texts), np.int64, len(texts)))
        return list(index), np.concatenate(codes)

    def text(self, row: int) -> str:
        for block in self.blocks():
            if row <= block.count("\n"):
                break
            row -= block.count("\n") + 1
        return block.split("\n")[row].strip()
