"""What one window is showing. Controls write here and views read from here; widgets keep no state of their own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from engine.common.errors import InputError
from engine.data.source import Source, Split
from engine.display.options import EXPLAIN_ALL, EXPLAIN_CASE, TAB, THEME, TREE_KEPT, TREE_TRIAL, Option, Value
from engine.ensembles import MODELS
from engine.evidence.choosing.candidates import Candidate, Ledger, Opening, live_candidates
from engine.evidence.choosing.sealing import SealedCases
from engine.experiment import Experiment
from engine.saving.document import Document, Slide
from engine.view_state import ViewState
from gui.state.notices import Notices
from gui.state.provenance import is_same_data, table_size
from gui.state.save_state import SaveState
from gui.state.snapshot import SlideStep, Snapshot, UndoStep, Visit
from gui.state.worker import Activity

_UNDO_STEPS = 200
_MOST_VALUES_TO_UNDO = 5_000_000  # a larger table is not held in memory just in case


class TreeSteps(NamedTuple):
    """The single tree's timeline, as the Tree tab last showed it."""

    is_pruning: bool = False
    position: int = 0
    last: int = 0


class FileRequests(QObject):
    """What tabs and controls ask of the features that handle files."""

    open_file = Signal()
    choose_validation = Signal()
    read_again = Signal(object, object)  # another sheet's name or None, and fields of ReadOptions
    save_validation_predictions = Signal()
    predict_new_file = Signal()
    save_model = Signal(str, str)  # a candidate's key on the board, and its title


class Session(QObject):
    """GUI thread only."""

    changed = Signal()  # anything at all that the visible tab may depend on
    experiment_changed = Signal()
    position_changed = Signal()
    option_changed = Signal(str)
    split_changed = Signal()
    ledger_changed = Signal()
    note_changed = Signal()
    slides_changed = Signal()  # or which of them is on show
    loaded = Signal()  # a snapshot has taken the place of everything
    left = Signal(object)  # a snapshot, once other data has taken its place. A talk stays the same document
    problem = Signal(str)  # a sentence for the user about something that they just tried

    def __init__(self, experiment: Experiment) -> None:
        super().__init__()
        self.experiment = experiment
        self.split: Split | None = None  # the data of the last result; it can lag behind the experiment
        self.ledger = Ledger()  # the pinned candidates, and the test sets that have been seen
        self.note = ""  # the author's words, shown when their file is opened
        self.slides: tuple[Slide, ...] = ()
        self.visit: Visit | None = None
        self.save_state = SaveState(Document(experiment), began_with=experiment.source)
        self.requests = FileRequests(self)
        self.notices, self.activity = Notices(self), Activity(self)
        self.is_dragging = False
        self.tree_steps = TreeSteps()
        self.options: dict[str, Any] = {}  # how things are shown, as JSON values; "tab" is the visible tab
        self._position: int | None = None  # None follows the timeline's end
        self._opens_on_round_1 = True  # whether the Rounds tab is yet to be used
        self._is_wound_back = False  # by that tab's opening, and not by the user
        self._past: list[UndoStep] = []
        self._future: list[UndoStep] = []
        self._drag_is_recorded = False

    @property
    def position(self) -> int:
        longest = self.experiment.longest
        return longest if self._position is None else min(self._position, longest)

    @property
    def chosen_position(self) -> int:
        """For predictions and reports, which a mere look at the Rounds tab must not cut to one round."""
        return self.experiment.longest if self._is_wound_back and self.position <= 1 else self.position

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    @property
    def last_step(self) -> UndoStep | None:
        """What undo would take back."""
        return self._past[-1] if self._past else None

    @property
    def view(self) -> ViewState:
        options = {name: value for name, value in self.options.items() if name != THEME.name}
        return ViewState(self.experiment, self._position, options, self.ledger.pins)

    def snapshot(self) -> Snapshot:
        view, history = self.view, (tuple(self._past), tuple(self._future))
        document = view.experiment, view.position, dict(view.options), self.ledger, self.note, self.slides
        return Snapshot(*document, self.save_state, *history, self.visit)

    def load(self, snapshot: Snapshot) -> None:
        """Replace everything but the theme. Test sets that were seen stay seen."""
        before = self.options
        self.options = snapshot.options | {name: before[name] for name in before.keys() & {THEME.name}}
        known = {_look(opening) for opening in snapshot.ledger.openings}
        seen = [opening for opening in self.ledger.openings if _look(opening) not in known]
        self.ledger = replace(snapshot.ledger, openings=(*snapshot.ledger.openings, *seen))
        self.experiment, self._position = snapshot.experiment, snapshot.position
        self.note, self.save_state = snapshot.note, snapshot.save_state
        self.slides, self.visit = snapshot.slides, snapshot.visit
        self._past, self._future = list(snapshot.past), list(snapshot.future)
        self.is_dragging = self._drag_is_recorded = self._opens_on_round_1 = self._is_wound_back = False
        self.experiment_changed.emit()
        for name in sorted(before.keys() | self.options.keys()):
            if before.get(name) != self.options.get(name):
                self.option_changed.emit(name)
        for signal in (self.position_changed, self.ledger_changed, self.note_changed, self.slides_changed):
            signal.emit()
        self.loaded.emit()
        self.changed.emit()

    def set_slides(
        self,
        slides: tuple[Slide, ...],
        place: int | None,
        view: ViewState | None = None,
        is_step: bool = True,
    ) -> None:
        """Show the slide at a place, as it is kept or else in this view. With no place, show the user's own view."""
        self._record(self._slide_step() if is_step else None)
        self._show_slides(SlideStep(slides, place, view))

    def set_note(self, note: str) -> None:
        if note != self.note:
            self.note = note
            self.note_changed.emit()

    def change(self, **values: Any) -> None:
        """Change some settings. Asking for more or fewer members moves the timeline to its end, to show them."""
        self._follow_sizes(values)
        self.set_experiment(self.experiment.changed(**values))

    def pick(self, key: str, among: int, **values: Any) -> None:
        """Like `change`, for settings that were picked among so many by one model's validation score."""
        self._follow_sizes(values)
        self.set_experiment(self.experiment.picked(key, among, **values))

    def _follow_sizes(self, values: dict[str, Any]) -> None:
        if any(kind.size_setting().name in values for kind in MODELS.values()):
            self._position = None

    def set_source(self, source: Source, is_new: bool = False) -> None:
        self.set_experiment(self.experiment.with_source(source), is_new)

    def set_experiment(self, experiment: Experiment, is_new: bool = False) -> None:
        """One undo step; or part of one, during a drag.

        Other data starts an untitled document, and so does the same data if it `is_new`: opened afresh.
        A talk is one document, whatever its data.
        """
        if experiment == self.experiment:
            return
        before, after = self.experiment.source, experiment.source
        if before is not after and (is_new or not is_same_data(before, after)):
            self._future, self._drag_is_recorded = [], False
            state = self.save_state if self.slides else self.save_state.for_other_data(after)
            self._turn_to(Snapshot(experiment, save_state=state), self._past)
            if self.slides:
                state.take_in(after)
            return
        self._record(None if self._drag_is_recorded else self.experiment)
        self._drag_is_recorded = self.is_dragging
        self._show(experiment)

    def begin_drag(self) -> None:
        """Until `end_drag`, changes make one undo step and axes hold still."""
        self.is_dragging = True

    def end_drag(self) -> None:
        had_effect, self.is_dragging, self._drag_is_recorded = self._drag_is_recorded, False, False
        if had_effect:
            self.changed.emit()

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def reset(self) -> None:
        """The default settings, on the same data."""
        self.set_position(None)
        self.set_experiment(Experiment(self.experiment.source))

    def set_position(self, position: int | None) -> None:
        before = self.position
        self._position = None if position is None or position >= self.experiment.longest else max(0, position)
        if self.position != before:
            self.position_changed.emit()
            self.changed.emit()

    def open_rounds(self) -> None:
        """Wind back to round 1 for the Rounds tab. If it is left there, the timeline returns to its end."""
        self._is_wound_back = True
        self.set_position(1)

    def _follow_tab(self, tab: str) -> None:
        if tab == "rounds":
            if self._opens_on_round_1 and self._position is None:
                self.open_rounds()
            self._opens_on_round_1 = False
        elif self._is_wound_back:
            self._is_wound_back, self._opens_on_round_1 = False, self.position <= 1
            if self._opens_on_round_1:
                self.set_position(None)

    def option(self, option: Option[Value]) -> Value:
        return option.value_in(self.options)

    def set_option(self, option: Option[Value], value: Value) -> None:
        if option.name not in self.options or self.options[option.name] != value:
            self.options[option.name] = value
            self.option_changed.emit(option.name)
            if option.name == TAB.name:  # only now is the tab there to follow the timeline
                self._follow_tab(self.option(TAB))
            self.changed.emit()

    def toggle(self, option: Option[bool]) -> None:
        self.set_option(option, not self.option(option))

    def set_options(self, values: Mapping[Option[Any], Any]) -> None:
        """Several at once, so that no tab shows a state between."""
        changes = {option.name: value for option, value in values.items() if value != self.option(option)}
        if changes:
            self.options |= changes
            for name in changes:
                self.option_changed.emit(name)
            self.changed.emit()

    def edit_options(self, values: Mapping[Option[Any], Any]) -> None:
        """One undo step, for options that hold the user's work."""
        self._record(self._values_of(values))
        self.set_options(values)

    def stored(self, options: Iterable[Option[Any]]) -> dict[str, Any]:
        """Their values by name, as they stand now: a job must not read the session."""
        return {option.name: self.option(option) for option in options}

    def _values_of(self, options: Iterable[Option[Any]]) -> dict[Option[Any], Any]:
        return {option: self.option(option) for option in options}

    def set_tree_steps(self, steps: TreeSteps) -> None:
        if steps != self.tree_steps:
            self.tree_steps = steps
            self.position_changed.emit()

    def set_split(self, split: Split) -> None:
        if split is not self.split:
            self.split = split
            self.split_changed.emit()

    def set_ledger(self, ledger: Ledger) -> None:
        if ledger != self.ledger:
            self.ledger = ledger
            self.ledger_changed.emit()
            self.changed.emit()

    def pin(self, key: str | None = None) -> None:
        """Pin one live model, or all, as they stand at the timeline's position."""
        live = live_candidates(self.experiment, self.position)
        self.pin_candidates([candidate for candidate in live if key in (None, candidate.key)])

    def pin_candidates(self, candidates: Sequence[Candidate]) -> None:
        self._amend(lambda: self.ledger.with_pins(candidates))

    def unpin(self, pins: Sequence[Candidate]) -> None:
        """One undo step."""
        if pins:
            self._record(tuple(pins))
            self.set_ledger(self.ledger.without(pins))
            self._show(self.experiment)

    @property
    def just_unpinned(self) -> tuple[Candidate, ...]:
        """The pins that undo would bring back."""
        return self.last_step if isinstance(self.last_step, tuple) else ()

    def open_test_set(self, candidate: Candidate, cases: SealedCases) -> None:
        """There is no way back."""
        self._amend(lambda: self.ledger.with_opening(candidate, cases))

    def _amend(self, amended: Callable[[], Ledger]) -> None:
        try:
            self.set_ledger(amended())
        except InputError as error:
            self.problem.emit(str(error))

    def _record(self, step: UndoStep | None) -> None:
        """Before a change, after which nothing can be redone. With no step, it joins the last."""
        self._past = self._past if step is None else [*self._past[-_UNDO_STEPS:], step]
        self._future = []

    def _travel(self, origin: list[UndoStep], other: list[UndoStep]) -> None:
        if not origin:
            return
        step, self._drag_is_recorded = origin.pop(), False
        if isinstance(step, Snapshot):
            self._turn_to(step, other)
        elif isinstance(step, SlideStep):
            other.append(self._slide_step())
            self._show_slides(step)
        elif isinstance(step, dict):
            other.append(self._values_of(step))
            self.set_options(step)
        elif isinstance(step, Experiment):
            other.append(self.experiment)
            self._show(step)
        else:
            other.append(step)
            self._amend(partial(self.ledger.with_pins if origin is self._past else self.ledger.without, step))
            self._show(self.experiment)

    def _slide_step(self) -> SlideStep:
        return SlideStep(self.slides, self.visit.place if self.visit else None, self.view)

    def _show_slides(self, step: SlideStep) -> None:
        view = waiting = self.visit.waiting if self.visit else self.view
        self.slides, self.visit = step.slides, None
        if step.place is not None:
            view, self.visit = step.view or step.slides[step.place].view, Visit(step.place, waiting)
        if view == self.view:
            self.slides_changed.emit()
        else:
            self.load(self.snapshot().showing(view))

    def _turn_to(self, document: Snapshot, history: list[UndoStep]) -> None:
        """Pins go along, but never into a file: they hold the data that they were made on."""
        left, pins = self.snapshot(), self.ledger.pins
        # Splits made by hand and a case's changes belong to their data, though other data may share its names.
        names = [option.name for option in (TREE_KEPT, *TREE_TRIAL, *EXPLAIN_CASE, EXPLAIN_ALL)]
        splits = {name: self.options.pop(name) for name in names if name in self.options}
        self.options |= {name: document.options[name] for name in names if name in document.options}
        history.append(Snapshot(self.experiment, None, splits, Ledger(pins), self.note, (), self.save_state))
        if table_size(self.experiment.source) > _MOST_VALUES_TO_UNDO:
            history.clear()
        if document.save_state is not self.save_state:
            self.save_state, self.note = document.save_state, document.note
            self.ledger = replace(self.ledger, pins=document.ledger.pins)
            if not document.file:
                with suppress(InputError):  # those beyond the limit stay with the document that is left
                    self.ledger = self.ledger.with_pins(pins)
        self._show(document.experiment)
        self.ledger_changed.emit()
        self.note_changed.emit()
        self.left.emit(left)

    def _show(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.experiment_changed.emit()
        self.position_changed.emit()
        self.changed.emit()


def _look(opening: Opening) -> object:
    """Equal for one look, even when its table has been read from a file again."""
    return opening.cases, opening.candidate.recipe, opening.candidate.name, opening.is_scored
