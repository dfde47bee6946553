"""A dozen trees of an average, each with its own sample, beside their mean and every tree's vote at one place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from engine.common.arrays import Floats, as_floats
from engine.common.cache import CACHE, cached
from engine.common.wording import counted
from engine.data.costs import EQUAL_COSTS
from engine.data.ranges import outcome_range, spread_rows
from engine.display.maps import member_scores
from engine.display.options import FOREST_DISAGREEMENT, FOREST_PLACE
from engine.display.points import points_on
from engine.display.slices import Slice, slice_of
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.fit import Fit
from engine.rounds import votes
from gui.plots import LineChart, Range, short_number
from gui.plots.map_plot import MapScene, show_value
from gui.plots.round_map import Marking, StepCurves
from gui.plots.vote_map import Tiles, VoteMap
from gui.state import Session
from gui.views.rounds.frame import RoundFrame
from gui.views.rounds.pages.page import Caption, RoundPage
from gui.views.rounds.shading import line_colours
from gui.views.rounds.tally import numbers_spec, votes_spec
from gui.views.rounds.wording import prediction_name
from gui.widgets import RIGHT, Line, OptionBox, introduce, muted_label, muted_line, set_tip, theme
from gui.widgets.layouts import column, let_shrink, row, set_upright

_TILES, _MOST_POINTS, _KEY_STEPS, _MOST_NAMED = 12, 400, 40, 3
_MOVES = {Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1), Qt.Key.Key_Down: (1, -1), Qt.Key.Key_Up: (1, 1)}


@dataclass(frozen=True, eq=False)
class _Member:
    number: int
    predictions: Floats
    marking: Marking
    drawn: float  # the share of the cases that its sample holds


@dataclass(frozen=True, eq=False)
class _Gathered:
    scene: MapScene
    slice: Slice
    asked: Fit  # the trees up to the timeline's position, with probabilities in their leaves
    members: list[_Member]
    mean: Floats
    outcomes: Range
    disagreement: votes.Disagreement | None
    place: list[float]  # as shares of the axes; empty at the followed case


class VotesPage(RoundPage):
    stands_alone = True
    reads = FOREST_PLACE, FOREST_DISAGREEMENT

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.gathered: _Gathered | None = None
        self.poll: votes.Poll | None = None
        self._colour, self._pointed = "", list[float]()
        self._shown: dict[VoteMap, object] = {}
        self.board = _Board()
        tip = "Light the places where counting votes gives another class than averaging probabilities."
        self.disagreement_box = OptionBox(session, FOREST_DISAGREEMENT, "Votes against probabilities", tip)
        self.disagreement_box.clicked.connect(self._forget_place)
        self.note = Line("", "small", name="What the trees say at the place")
        self.figures, self.notes = [self.board], [self.note]
        self.setLayout(column((self.board, 1), row((self.note, 1), self.disagreement_box), spacing=2))
        self.board.stepped.connect(self._step)
        for plot in (*self.board.trees.tiles, self.board.average):
            plot.hovered.connect(self.point_at)
            plot.left.connect(self.point_at)
            plot.on_drag(self.pick_place)

    @staticmethod
    def companion(model: Ensemble, session: Session) -> Ensemble | None:
        is_needed = session.option(FOREST_DISAGREEMENT) or votes.counts_votes(model)
        has_classes = session.experiment.source.class_count
        return votes.combined_otherwise(model) if is_needed and has_classes else None

    @staticmethod
    def gather(frame: RoundFrame) -> _Gathered | None:
        fit, other = frame.round.fit, frame.companion
        count = frame.reached if other is None else min(frame.reached, len(other))
        if not count:
            return None
        case = frame.case if frame.is_case_chosen else None
        scene, slice_ = _thinned(frame.scene), slice_of(frame.scene.grid, case)
        first = max(0, min((count - 1) // _TILES * _TILES, len(fit) - _TILES))
        members = [_member(fit, tree, scene, slice_) for tree in range(first, count)]
        asked = fit = fit.resized(count)
        place, differing = frame.option(FOREST_PLACE), None
        if other is not None:
            asked = other.resized(count) if votes.counts_votes(fit.model) else fit
            if frame.option(FOREST_DISAGREEMENT):
                differing = votes.disagreement(fit, other.resized(count), slice_.painted)
                place = place or differing.plainest
        place = place or ([] if frame.is_case_chosen else [0.5, 0.5])
        # If its kernel must be compiled, then not on the window's thread.
        votes.poll(asked.resized(1), slice_.held)
        mean = votes.mean_map(fit, slice_.painted)
        return _Gathered(scene, slice_, asked, members, mean, _outcomes(scene), differing, place)

    def show_frame(self, frame: RoundFrame, gathered: _Gathered | None) -> Caption:
        board, self.gathered, self._colour = self.board, gathered, frame.colour
        self.disagreement_box.setVisible(bool(frame.round.classes))
        members = gathered.members if gathered else []
        board.trees.show_first(len(members), min(_TILES, frame.round.fit.model.member_count))
        for widget in (board.average, board.tally):
            widget.setVisible(gathered is not None)
        if gathered is None:
            board.place.setText("")
            self.note.setText("")
            return "No tree yet.", "Step forward to grow the first."
        for tile, member in zip(board.trees.tiles, members, strict=False):
            if self._shown.get(tile) is not member:
                self._shown[tile] = member
                tile.title, tile.remark = f"{member.number:,}", f"{member.drawn:.0%} drawn"
                _show_map(tile, frame, gathered.scene, member.predictions)
                tile.set_marking(member.marking)
        kind = "Votes" if votes.counts_votes(frame.round.fit.model) and frame.round.classes else "Average"
        board.average.title = f"{kind} of {counted(len(gathered.asked), 'tree')}"
        _show_map(board.average, frame, gathered.scene, gathered.mean)
        differing = gathered.disagreement
        board.average.light(as_floats(differing.cells) if differing and differing.plainest else None)
        self._ask()
        drawn = np.mean([member.drawn for member in members])
        return f"Each sample holds about {drawn:.0%} of the cases.", ""

    def point_at(self, *place: float) -> None:
        """With no place, the pointer has left."""
        self._pointed = self.gathered.slice.shares_of(place) if self.gathered else []
        self._ask()

    def pick_place(self, *place: float) -> None:
        """With no place, it goes back to the followed case."""
        if self.gathered:
            self.session.set_option(FOREST_PLACE, self.gathered.slice.shares_of(place))

    def _forget_place(self) -> None:
        self.pick_place()

    def _step(self, index: int, direction: int) -> None:
        if self.gathered is None or index >= len((slice_ := self.gathered.slice).axes):
            return
        # The option is ahead of the picture while a key repeats.
        place = slice_.place_of(slice_.row_at(self.session.option(FOREST_PLACE) or self.gathered.place))
        axis = slice_.axes[index]
        place[index] += direction * (1 if axis.feature.levels else (axis.high - axis.low) / _KEY_STEPS)
        self._pointed = []
        self.pick_place(*place)

    def _ask(self) -> None:
        """On the window's thread, so that the tally keeps up with the pointer. It is one path through each tree."""
        if (gathered := self.gathered) is None:
            return
        board, look, schema = self.board, theme.current(), gathered.asked.schema
        shares = self._pointed or gathered.place
        values = gathered.slice.row_at(shares)
        poll = self.poll = votes.poll(gathered.asked, values)
        cross = gathered.slice.place_of(values)
        for tile, member in zip(board.trees.tiles, gathered.members, strict=False):
            if schema.classes:
                vote = int(poll.votes[member.number - 1])
                tile.show_answer(cross, schema.class_names[vote], look.class_colour(vote))
            else:
                tile.show_answer(cross, short_number(poll.answers[0, member.number - 1]), look.text)
        board.average.show_answer(cross, "", "")
        if schema.classes:
            board.tally.set_spec(votes_spec(poll, schema))
        else:
            board.tally.set_spec(numbers_spec(poll, schema.predicted_name, gathered.outcomes, self._colour))
        board.place.setText(_place_text(gathered.slice, values, is_at_case=not shares))
        set_tip(board.place, "\n".join(_equations(gathered.slice, values, range(min(len(values), 40)))))
        self.note.setText(_finding(poll, schema.class_names) + _disagreement_text(gathered.disagreement))
        board.setAccessibleDescription(f"{board.place.text()} {self.note.text()}")


class _Board(QWidget):
    """One figure, so that the tally and the average go wherever the trees are enlarged or exported."""

    stepped = Signal(int, int)  # an arrow key's axis, and its direction

    def __init__(self) -> None:
        super().__init__()
        introduce(self, "The trees and their vote")
        self.trees, self.average = Tiles("The trees side by side", _TILES), VoteMap("The trees' average")
        self.tally = LineChart("Every tree's vote", grid=False)
        self.place = muted_line(align=RIGHT, name="Where the trees are asked")
        for plot in (*self.trees.tiles, self.average, self.tally):
            let_shrink(plot)
            plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._beside = row((self.average, 1), (self.tally, 1))
        self._across = row(self.trees, self._beside)
        key = muted_label("area: times drawn;  hollow: not drawn")
        self.setLayout(column((self._across, 1), row(key, (self.place, 1), spacing=24), spacing=2, margin=2))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if move := _MOVES.get(Qt.Key(event.key())):
            self.stepped.emit(*move)
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.hasFocus():
            with theme.smooth_painter(self) as painter:
                painter.setPen(theme.current().pen(theme.current().accent, 2))
                painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 3, 3)

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_low = self.width() > 3.2 * self.height()
        set_upright(self._beside, not is_low)
        self._across.setStretch(0, 10)
        self._across.setStretch(1, 10 if is_low else 5)


@cached
def _thinned(scene: MapScene) -> MapScene:
    """This page is about majorities, which costs do not move."""
    rows = scene.train.rows[spread_rows(len(scene.train.rows), _MOST_POINTS)]
    train = points_on(scene.grid, scene.train.cases, rows)
    return replace(scene, train=train, validation=None, costs=EQUAL_COSTS)


@cached
def _outcomes(scene: MapScene) -> Range:
    return outcome_range(scene.grid.train)


def _member(fit: Fit, tree: int, scene: MapScene, slice_: Slice) -> _Member:
    """The same object while the cache has room, which spares a tile its repainting."""
    key = _Member, tree, slice_.painted
    member: _Member | None = CACHE.find(fit.run, key)
    if member is None:
        draws, drawn = votes.draws_of(fit, tree, scene.train.rows)
        marking = Marking(np.sqrt(np.maximum(draws, 1)), hollow=draws == 0)
        member = _Member(tree + 1, member_scores(fit, slice_.painted, tree, tree + 1), marking, drawn)
        CACHE.put(fit.run, key, member, is_spare=True)
    return member


def _show_map(plot: VoteMap, frame: RoundFrame, scene: MapScene, predictions: Floats) -> None:
    if scene.grid.y_axis is not None:
        plot.show_picture(scene, predictions, scene.shading(predictions))
        return
    name = "probability" if frame.round.classes > 2 else prediction_name(frame.round, 0)
    plot.show_curves(scene, StepCurves(predictions[:, 0], line_colours(frame, len(predictions)), name))


def _equations(slice_: Slice, values: Floats, indices: Sequence[int]) -> list[str]:
    features = slice_.train.schema.features
    return [f"{features[at].name} = {show_value(features[at], values[at])}" for at in indices]


def _place_text(slice_: Slice, values: Floats, is_at_case: bool) -> str:
    shown = [axis.index for axis in slice_.axes]
    others = [at for at in range(len(values)) if at not in shown]
    place = ", ".join(_equations(slice_, values, shown))
    case = "" if slice_.case is None else f"row {slice_.train.row_numbers[slice_.case]}"
    place = f"At {case}: {place}." if is_at_case else f"At {place}."
    if not others:
        return place
    has_levels = any(slice_.train.schema.features[at].levels for at in others)
    held = f"{case}'s values" if case else "their medians" + " or commonest levels" * has_levels
    if len(others) > _MOST_NAMED:
        return f"{place} These maps hold the other {len(others):,} features at {held}."
    return f"{place} These maps hold {', '.join(_equations(slice_, values, others))}: {held}."


def _finding(poll: votes.Poll, classes: Sequence[str]) -> str:
    if not classes:
        mean, deviation = short_number(poll.means[0]), short_number(poll.deviation, 3)
        if (trees := poll.answers.shape[1]) == 1:
            return f"The only tree so far gives {mean}."
        spread = f"with a standard deviation of {deviation} between them"
        return f"The mean of {trees:,} trees is {mean}, {spread}."
    by_votes, by_mean = ("a tie" if label is None else classes[label] for label in poll.winners)
    if poll.winners[0] == poll.winners[1]:
        return f"Votes and averaged probabilities both give {by_votes}."
    return f"Votes give {by_votes}, but averaged probabilities give {by_mean}."


def _disagreement_text(differing: votes.Disagreement | None) -> str:
    if differing is None:
        return ""
    if not differing.plainest:
        why = "They can only part where leaves are mixed, as in shallow trees."
        return f" They agree all over this map. {why}"
    return f" They disagree where the map is lit: {short_number(100 * differing.share, 2)}% of it."
