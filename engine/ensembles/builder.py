from abc import ABC, abstractmethod

from engine.data.dataset import Dataset
from engine.ensembles.members import Batch, Members

MODEL_BYTES = 4 * 2**30  # a model stops growing here


class Builder(ABC):
    """The changing state of one ensemble while it grows. The first members never depend on how many follow."""

    empty: Members
    member_cost: float  # rough nanoseconds
    at_once = 1  # how many members can grow side by side
    bags = False  # whether its batches record which cases each member did not see
    stopped: str | None = None  # why no member can follow

    @abstractmethod
    def add(self, first: int, count: int) -> list[Batch]:
        """Grow `count` members after the `first` that exist; fewer only if it sets `stopped`."""


def output_count(train: Dataset) -> int:
    """One score is enough for a quantity or for two classes."""
    classes = len(train.schema.classes)
    return classes if classes > 2 else 1
