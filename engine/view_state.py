"""A state to put the window in. A lesson's step has one, and so has a slide."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from engine.evidence.choosing.candidates import Candidate
from engine.experiment import Experiment


@dataclass(frozen=True)
class ViewState:
    """All that is on show. The user can then change any of it."""

    experiment: Experiment
    position: int | None = None  # None is the timeline's end
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)  # "tab" among them
    pins: tuple[Candidate, ...] = ()

    @property
    def experiments(self) -> list[Experiment]:
        return [self.experiment, *(pin.experiment for pin in self.pins)]
