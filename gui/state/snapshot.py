"""A session's work as one value, and the steps that undo goes back by."""

from dataclasses import dataclass, field, fields, replace
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple, Self

from engine.display.options import Option
from engine.evidence.choosing.candidates import Candidate
from engine.experiment import Experiment
from engine.saving.document import Document, Slide
from engine.view_state import ViewState
from gui.state.provenance import is_only_copy
from gui.state.save_state import SaveState


class Visit(NamedTuple):
    """A slide is on show."""

    place: int
    waiting: ViewState  # the user's own view


@dataclass(frozen=True)
class SlideStep:
    slides: tuple[Slide, ...]
    place: int | None  # None is the user's own view, as that now stands
    view: ViewState | None  # what the slide shows, if not what it keeps


@dataclass(frozen=True)
class Snapshot(Document):
    """All of a session's work, to return to later."""

    save_state: SaveState = field(default_factory=SaveState, compare=False)
    past: tuple["UndoStep", ...] = ()
    future: tuple["UndoStep", ...] = ()
    visit: Visit | None = None

    @classmethod
    def of(cls, document: Document, state: SaveState) -> Self:
        return cls(**{part.name: getattr(document, part.name) for part in fields(Document)}, save_state=state)

    def on_its_own(self) -> Self:
        """Without the undo steps into other documents, which go their own ways from here."""

        def is_within(step: UndoStep) -> bool:
            return not isinstance(step, Snapshot) or step.save_state is self.save_state

        past, future = takewhile(is_within, reversed(self.past)), takewhile(is_within, reversed(self.future))
        return replace(self, past=tuple(past)[::-1], future=tuple(future)[::-1])

    @property
    def file(self) -> Path | None:
        """The experiment file that it was opened from or saved in."""
        return self.save_state.file

    @property
    def label(self) -> str:
        return self.file.name if self.file else self.work.experiment.source.title

    @property
    def shows_only_copy(self) -> bool:
        """Whether the slide on show has been given work that is held nowhere else, such as drawn points."""
        others = [self.visit.waiting, *self.views[1:]] if self.visit else []
        return bool(others) and is_only_copy(self.view, others, self.save_state.began_with)

    @property
    def hides_only_copy(self) -> bool:
        """Whether the user's own view, which waits behind a slide, has such work."""
        return self.visit is not None and is_only_copy(self.visit.waiting, self.views)

    @property
    def work(self) -> Self:
        """What a file would hold. Looking at a slide, or moving its sliders, leaves that as it was."""
        if self.visit is None:
            return self
        is_kept = self.shows_only_copy and not self.hides_only_copy
        return replace(self if is_kept else self.showing(self.visit.waiting), visit=None)

    @property
    def is_modified(self) -> bool:
        return self.save_state.is_modified(self.work)


# An undo step: the experiment, the other data, the slides or the options to return to, or pins that were removed.
# Pinning is none, so undo loses no pin.
UndoStep = Experiment | Snapshot | SlideStep | dict[Option[Any], Any] | tuple[Candidate, ...]
