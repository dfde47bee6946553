"""Be the weak learner: cut the weighted points yourself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from engine.rounds.round import AdaBoostRound
from engine.rounds.stumps import Stump, engine_stump, lowest_error_stump, own_stump
from gui.controls.slider import Slider
from gui.plots.chart import Chart, Mark
from gui.plots.round_map import Marking
from gui.plots.stump_map import Cut, StumpMap
from gui.plots.text_table import Cells, TextTable
from gui.plots.ticks import short_number
from gui.state.session import Session
from gui.views.rounds.frame import Frame
from gui.views.rounds.markings import weight_sizes
from gui.views.rounds.options import STUMP_AXIS, STUMP_FLIPPED, STUMP_PLACE, share_option
from gui.views.rounds.pages.alpha import say_drawing
from gui.views.rounds.pages.page import Page
from gui.views.rounds.wording import case_lines, class_name, error_edge
from gui.widgets import theme
from gui.widgets.basic import Label, Picker, column, row
from gui.widgets.option_widgets import OptionBox

_STEPS = 200
_YOURS, _ENGINE, _LOWEST = "yours", "engine's", "lowest error"


@dataclass(frozen=True, eq=False)
class _Gathered:
    axis: int
    place: float
    stumps: dict[str, Stump]


class StumpPage(Page):
    title, models = "Be the learner", ("adaboost",)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        look, self._axis = theme.current(), 0
        self.map, self.say = StumpMap("Your stump"), Chart("Three stumps' errors and alphas")
        self.map.pressed.connect(self._drag)
        self.map.dragged.connect(self._drag)
        self.feature, self.slider = Picker("Feature that your stump cuts"), Slider("Where your stump cuts")
        self.feature.setFont(look.font("small"))
        self.feature.picked.connect(partial(session.set_option, STUMP_AXIS))
        self.slider.setRange(0, _STEPS)
        self.slider.valueChanged.connect(self._slide)
        self.flip = OptionBox(
            session, STUMP_FLIPPED, "Flip", "Give each side its lighter class, not its heavier."
        )
        self.table, self.note = (
            TextTable("The three stumps"),
            Label("", "small", colour=look.muted, wrap=True),
        )
        self.table.show_rows(3)
        self.note.setAccessibleName("How the stumps compare")
        self.note.setAlignment(Qt.AlignmentFlag.AlignTop)
        side = column(row(self.feature, (self.slider, 1), self.flip), self.table, (self.note, 1), spacing=3)
        self.setLayout(row((self.map, 4), (self.say, 3), (side, 7)))

    def gatherer(self) -> Callable[[Frame], _Gathered]:
        place = share_option(self.session, STUMP_PLACE)
        choices = self.session.option(STUMP_AXIS, 0) == 1, self.session.option(STUMP_FLIPPED, False)
        return partial(_gather, 0.5 if place is None else place, *choices)

    def show_frame(self, frame: Frame, gathered: _Gathered) -> str:
        round_, look, stumps = frame.round, theme.current(), gathered.stumps
        assert isinstance(round_, AdaBoostRound)
        colours, self._axis = {_YOURS: look.text, _ENGINE: frame.colour, _LOWEST: look.muted}, gathered.axis
        self._show_map(frame, round_, stumps, colours)
        marks = [
            Mark(name, own.error, own.alpha, colours[name], name == _LOWEST) for name, own in stumps.items()
        ]
        self.say.set_drawing(say_drawing(round_.classes, marks[::-1]))
        rows = [
            (name, own.rule, _sides(round_, own), short_number(own.error), short_number(own.alpha))
            for name, own in stumps.items()
        ]
        self.table.set_cells(Cells(["stump", "asks", "yes / no", "ε", "α"], rows), None)
        self.note.setText(_comparison(round_, stumps) + _missing(stumps))
        self.feature.offer(
            {at: axis.feature.name for at, axis in enumerate(frame.scene.grid.axes)}, gathered.axis
        )
        self.flip.setVisible(round_.classes == 2)
        self.slider.blockSignals(True)
        self.slider.setValue(round(_STEPS * gathered.place))
        self.slider.blockSignals(False)
        return "Drag your cut across this round's weighted points. Its mistakes are ringed."

    def _show_map(
        self, frame: Frame, round_: AdaBoostRound, stumps: dict[str, Stump], colours: dict[str, str]
    ) -> None:
        scene, yours = frame.stage.training_scene, stumps[_YOURS]
        axes, rows = [axis.index for axis in scene.grid.axes], scene.train.rows
        cuts = [
            Cut(name, axes.index(own.feature), own.threshold, colours[name])
            for name, own in stumps.items()
            if own.feature in axes and np.isfinite(own.threshold)
        ]
        self.map.explain_case = partial(case_lines, round_)
        self.map.show_cuts(scene, cuts, yours.labels)
        self.map.set_marking(Marking(weight_sizes(round_.weights, rows), ringed=yours.wrong[rows]))

    def _slide(self, step: int) -> None:
        self.session.set_option(STUMP_PLACE, step / _STEPS)

    def _drag(self, x: float, y: float) -> None:
        low, high = self.map.ranges[self._axis]
        self.session.set_option(
            STUMP_PLACE, min(max(float((x, y)[self._axis] - low) / (high - low), 0.0), 1.0)
        )


def _gather(place: float, cuts_up: bool, is_flipped: bool, frame: Frame) -> _Gathered:
    round_, axes = frame.round, frame.scene.grid.axes
    assert isinstance(round_, AdaBoostRound)
    at = int(cuts_up and len(axes) > 1)
    threshold = axes[at].low * (1 - place) + axes[at].high * place
    stumps = {
        _YOURS: own_stump(round_, axes[at].index, threshold, is_flipped),
        _ENGINE: engine_stump(round_),
        _LOWEST: lowest_error_stump(round_),
    }
    return _Gathered(at, place, {name: own for name, own in stumps.items() if own})


def _sides(round_: AdaBoostRound, stump: Stump) -> str:
    return " / ".join(class_name(round_, label) for label in stump.labels)


def _missing(stumps: dict[str, Stump]) -> str:
    sides = [
        f"{name} {'yes' if own.missing_left else 'no'}"
        for name, own in stumps.items()
        if own.missing_left is not None
    ]
    return f" For a missing value: {', '.join(sides)}." if sides else ""


def _comparison(round_: AdaBoostRound, stumps: dict[str, Stump]) -> str:
    yours, engine, lowest = stumps[_YOURS], stumps.get(_ENGINE), stumps.get(_LOWEST)
    if edge := error_edge(yours.error, yours.alpha, round_.classes):
        return edge
    if engine is None or lowest is None or round_.tree is None:
        return "The engine has made no split in this round."
    if round_.is_random:
        return "The engine drew its stump at random, without looking at the weights."
    if engine.error > lowest.error + 1e-12:
        note = "The engine's stump does not have the lowest error: trees split by Gini impurity, which rewards purity."
    else:
        note = "Trees split by Gini impurity, not by error. This time the engine's stump has the lowest error too."
    deeper = f" It is the first split of a deeper tree, whose ε is {short_number(round_.epsilon)}."
    return note + deeper * (len(round_.tree.levels) > 1)
