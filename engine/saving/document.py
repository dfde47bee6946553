"""What an experiment file holds."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.evidence.choosing.candidates import Ledger
from engine.experiment import Experiment

SUFFIX = ".elab"
LONGEST_NOTE = 20_000


@dataclass(frozen=True)
class Document:
    experiment: Experiment
    position: int | None = None  # None follows the timeline's end
    options: dict[str, Any] = field(default_factory=dict)  # how things are shown; never the theme
    ledger: Ledger = field(default_factory=Ledger)
    note: str = ""


def is_experiment_file(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == SUFFIX
