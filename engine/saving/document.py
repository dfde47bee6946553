"""What an experiment file holds."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from engine.evidence.choosing.candidates import Ledger
from engine.experiment import Experiment
from engine.view_state import ViewState

SUFFIX, MODEL_SUFFIX = ".elab", ".elmodel"
LONGEST_NOTE, LONGEST_TITLE, MOST_SLIDES = 20_000, 200, 100


@dataclass(frozen=True)
class Slide:
    title: str
    view: ViewState


@dataclass(frozen=True)
class Document:
    experiment: Experiment
    position: int | None = None  # None follows the timeline's end
    options: dict[str, Any] = field(default_factory=dict)  # how things are shown; never the theme
    ledger: Ledger = field(default_factory=Ledger)
    note: str = ""
    slides: tuple[Slide, ...] = ()

    @property
    def view(self) -> ViewState:
        return ViewState(self.experiment, self.position, self.options, self.ledger.pins)

    @property
    def views(self) -> list[ViewState]:
        return [self.view, *(slide.view for slide in self.slides)]

    @property
    def experiments(self) -> list[Experiment]:
        """All that bring data into its file."""
        return [experiment for view in self.views for experiment in view.experiments]

    def showing(self, view: ViewState) -> Self:
        """The same document in another state. Test sets that were seen stay seen."""
        options, ledger = dict(view.options), replace(self.ledger, pins=view.pins)
        return replace(
            self, experiment=view.experiment, position=view.position, options=options, ledger=ledger
        )


def is_experiment_file(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == SUFFIX


def is_model_file(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == MODEL_SUFFIX
