"""Be the weak learner: cut the weighted points yourself."""

import numpy as np

from engine.display import options
from engine.rounds.reweighting import ReweightingRound
from engine.rounds.stumps import Stump, engine_stump, lowest_error_stump, users_stump
from gui.controls.slider import ShareSlider
from gui.plots import LineChart, Mark, short_number
from gui.plots.round_map import Marking
from gui.plots.stump_map import Cut, StumpMap
from gui.state import Session
from gui.views.rounds.explanations.general import Stage
from gui.views.rounds.explanations.reweighting import error_warning, weight_sizes
from gui.views.rounds.frame import RoundFrame
from gui.views.rounds.pages.alpha import alpha_chart
from gui.views.rounds.pages.page import Caption, RoundPage
from gui.views.rounds.wording import class_name
from gui.widgets import OptionBox, OptionPicker, column, leave_out, muted_label, row, theme
from gui.widgets.labels import TOP
from gui.widgets.table import Cells, TableView

_YOURS, _ENGINE, _LOWEST = "yours", "engine's", "lowest error"


class StumpPage(RoundPage):
    stands_alone = True
    reads = options.ROUNDS_STUMP_AXIS, options.ROUNDS_STUMP_PLACE, options.ROUNDS_STUMP_FLIPPED

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.map, self.alpha = StumpMap("Your stump"), LineChart("Three stumps' errors and alphas")
        self.map.on_drag(self._drag)
        self.feature = OptionPicker(session, options.ROUNDS_STUMP_AXIS, "Feature that your stump cuts")
        self.slider = ShareSlider("Where your stump cuts", session, options.ROUNDS_STUMP_PLACE)
        tip = "Give each side its lighter class, not its heavier."
        self.flip = OptionBox(session, options.ROUNDS_STUMP_FLIPPED, "Flip", tip)
        self.table = TableView("The three stumps")
        self.table.show_rows(3)
        self.note = muted_label(wrap=True, name="How the stumps compare", align=TOP)
        self.figures, self.notes = (self.map, self.alpha, self.table), [self.note]
        side = column(row(self.feature, (self.slider, 1), self.flip), self.table, (self.note, 1), spacing=3)
        if theme.current().is_brief:
            side.addWidget(self.alpha, 1)
            self.setLayout(row((self.map, 1), (side, 1)))
        else:
            self.setLayout(row((self.map, 4), (self.alpha, 3), (side, 7)))
        leave_out(self.note)

    @staticmethod
    def gather(frame: RoundFrame) -> dict[str, Stump]:
        round_, axes, place = frame.round, frame.scene.grid.axes, _place(frame)
        assert isinstance(round_, ReweightingRound)
        axis = axes[frame.option(options.ROUNDS_STUMP_AXIS) % len(axes)]
        threshold = axis.threshold_at(axis.low * (1 - place) + axis.high * place)
        yours = users_stump(round_, axis.index, threshold, frame.option(options.ROUNDS_STUMP_FLIPPED))
        if frame.stage == Stage.CASES:  # the time to guess
            return {_YOURS: yours}
        stumps = {_YOURS: yours, _ENGINE: engine_stump(round_), _LOWEST: lowest_error_stump(round_)}
        return {name: stump for name, stump in stumps.items() if stump}

    def show_frame(self, frame: RoundFrame, gathered: dict[str, Stump]) -> Caption:
        round_, look = frame.round, theme.current()
        assert isinstance(round_, ReweightingRound)
        colours = {_YOURS: look.text, _ENGINE: frame.colour, _LOWEST: look.muted}
        marks, rows = [], []
        for name, stump in gathered.items():
            marks.append(Mark(name, stump.error, stump.alpha, colours[name], name == _LOWEST))
            sides = " / ".join(class_name(round_, label) for label in stump.labels)
            rows.append((name, stump.rule, sides, short_number(stump.error), short_number(stump.alpha)))
        self._show_map(frame, gathered, colours)
        self.alpha.set_spec(alpha_chart(round_.classes, marks[::-1]))
        self.table.set_cells(Cells(["stump", "asks", "yes / no", "ε", "α"], rows), None)
        self.note.setText(_comparison(round_, gathered) + _missing(gathered))
        self.feature.follow({at: axis.feature.name for at, axis in enumerate(frame.scene.grid.axes)})
        self.flip.setVisible(round_.classes == 2)
        self.slider.show_share(_place(frame))
        return "", "Drag your cut across this round's weighted points. Its mistakes are ringed."

    def _show_map(self, frame: RoundFrame, stumps: dict[str, Stump], colours: dict[str, str]) -> None:
        scene, yours = frame.scenes.training_scene, stumps[_YOURS]
        cuts = [
            Cut(name, at, axis.place_of_cut(stump.threshold), colours[name])
            for name, stump in stumps.items()
            for at, axis in enumerate(scene.grid.axes)
            if stump.feature == axis.index and np.isfinite(stump.threshold)
        ]
        rows = scene.train.rows
        self.map.explain_case = frame.case_lines
        self.map.show_cuts(scene, cuts, yours.labels)
        self.map.set_marking(Marking(weight_sizes(frame.round.weights, rows), ringed=yours.wrong[rows]))

    def _drag(self, x: float, y: float) -> None:
        low, high = self.map.ranges[axis := self.feature.value]
        share = float((x, y)[axis] - low) / (high - low)
        self.session.set_option(options.ROUNDS_STUMP_PLACE, min(max(share, 0.0), 1.0))


def _place(frame: RoundFrame) -> float:
    place = frame.option(options.ROUNDS_STUMP_PLACE)
    return 0.5 if place is None else place


def _missing(stumps: dict[str, Stump]) -> str:
    known = {name: stump.missing_left for name, stump in stumps.items() if stump.missing_left is not None}
    sides = [f"{name} {'yes' if is_left else 'no'}" for name, is_left in known.items()]
    return f" For a missing value: {', '.join(sides)}." if sides else ""


def _comparison(round_: ReweightingRound, stumps: dict[str, Stump]) -> str:
    yours, engine, lowest = stumps[_YOURS], stumps.get(_ENGINE), stumps.get(_LOWEST)
    if edge := error_warning(yours.error, yours.alpha, round_.classes):
        return edge
    if engine is None or lowest is None or round_.tree is None:
        return "The engine has made no split in this round" + " yet" * (lowest is None) + "."
    if round_.is_random:
        return "The engine drew its stump at random, without looking at the weights."
    if engine.error > lowest.error + 1e-12:
        note = "The engine's stump does not have the lowest error: trees split by Gini impurity, which rewards purity."
    else:
        note = "Trees split by Gini impurity, not by error. This time the engine's stump has the lowest error too."
    deeper = f" It is the first split of a deeper tree, whose ε is {short_number(round_.epsilon)}."
    return note + deeper * (len(round_.tree.levels) > 1)
