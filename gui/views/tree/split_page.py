"""How one node's split is chosen: impurity against threshold, and any one split worked out."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout

from engine.common.wording import counted
from engine.display.options import TREE_FEATURE, TREE_GREEDY, TREE_KEPT, TREE_NODE, TREE_STEP, TREE_THRESHOLD
from engine.one_tree.shown import ShownTree
from engine.one_tree.thresholds import Cuts
from engine.one_tree.trials import Trial
from gui.controls.slider import Slider
from gui.plots import ChartAxis, ChartSpec, Hover, Labels, LineChart, short_number, span
from gui.plots.chart_parts import DASHED, Annotation, Mark, Part, Segments, Stroke
from gui.plots.formula import Formula, Piece, typeset
from gui.plots.map_plot import feature_ticks, show_value
from gui.plots.ticks import level_ticks
from gui.state import Session
from gui.state.tracks import fresh_trial
from gui.views.tree.page import ShownTreePage
from gui.views.tree.pictures import Illustrator, TreePicture
from gui.views.tree.wording import brief, impurity_formula, impurity_name
from gui.widgets import Card, Chip, Figure, Label, Picker, introduce, leave_out, muted_label, set_tip, theme
from gui.widgets.labels import TOP
from gui.widgets.layouts import column, holding, let_shrink, row
from gui.widgets.table import Cells, TableView

_STEPS = ("node", "yes", "no", "split", "gain")
_FEW_CUTS = 40


@dataclass(frozen=True, eq=False)
class _Working:
    charted: list[Cuts]
    specs: list[ChartSpec]
    formulas: list[list[Piece]]
    remark: str


class SplitPage(ShownTreePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._shown: ShownTree | None = None
        self._charted: list[Cuts] = []
        self._ranked: list[Cuts] = []
        self.charts = LineChart("Impurity curve"), LineChart("Second impurity curve")
        self.table = TableView("Ranked features")
        self.formulas = {step: Formula(f"Working: {step}") for step in _STEPS}
        self.remark = Label("", "small", wrap=True, name="How this split compares", align=TOP)
        self.remark.setFixedHeight(2 * self.remark.fontMetrics().lineSpacing() + 2)
        self.feature = Picker("Feature to try", on_pick=self._try, small=True)
        self.slider = Slider("Threshold to try", self._slide)
        self.best = Chip("Best split", self._try_best, "Go to the split that the greedy search takes.")
        self.keep = Chip("Keep this split", self._keep)
        self._lay_out()
        for at, chart in enumerate(self.charts):
            chart.on_drag(partial(self._drag, at))
            chart.viewport().setCursor(Qt.CursorShape.SplitHCursor)
        self.table.row_picked.connect(lambda at: self._try(self._ranked[at].feature))

    @staticmethod
    def picture(shown: ShownTree, illustrator: Illustrator) -> TreePicture:
        return illustrator.trying(shown.fit, shown.node, shown.trial)

    @staticmethod
    def gather(shown: ShownTree, illustrators: list[Illustrator]) -> _Working:
        nodes, trial = shown.study.nodes, shown.trial
        formulas = [impurity_formula(nodes.group(shown.node), nodes)]
        if trial is None:
            cases = int(nodes.cases[shown.node])
            why = "This leaf has one case" if cases == 1 else f"No feature tells these {cases:,} cases apart"
            return _Working([], [], formulas + [[]] * 4, f"{why}, so there is nothing to split.")
        ranked = trial.search.ranked()
        charted = sorted(ranked, key=lambda cuts: cuts.feature) if len(ranked) == 2 else [trial.cuts]
        formulas += _worked(trial)
        remark = _remark(shown, trial) + " The sums are of weights, not of cases." * nodes.train.is_weighted
        return _Working(charted, [_chart(trial, cuts) for cuts in charted], formulas, remark)

    def show_tree(self, shown: ShownTree, gathered: _Working) -> None:
        self._shown, self._charted, trial = shown, gathered.charted, shown.trial
        names = shown.fit.schema.feature_names
        self.charts[1].setVisible(len(names) == 2)
        self.table.setVisible(len(names) > 2)
        for chart, spec in zip(self.charts, gathered.specs, strict=False):
            chart.set_spec(spec)
        for formula, pieces in zip(self.formulas.values(), gathered.formulas, strict=True):
            formula.set_pieces(pieces, theme.current().accent)
        is_untried = trial is not None and trial.is_trees and trial.is_best
        self.remark.say(gathered.remark, "Drag along a curve or across the map to try another." * is_untried)
        why_not = gathered.remark if trial is None else _why_not_keep(shown, trial)
        self.keep.setEnabled(not why_not)
        tip = "Put this split in the tree. The greedy search grows on from it."
        tip += " It replaces your other splits." * (shown.study is not shown.kept)
        set_tip(self.keep, why_not or tip)
        for control in (self.feature, self.slider, self.best):
            control.setEnabled(trial is not None)
        self.feature.setVisible(len(names) > 1)
        self._ranked = [cuts for cuts in trial.search.ranked() if len(cuts.gains)] if trial else []
        if trial is None:
            self.table.set_cells(Cells([], []))
            for chart in self.charts:
                chart.clear()
        else:
            self._show_trial(trial, names)

    def drag_on_map(self, place: dict[int, float]) -> None:
        """`place` has a value for each of the map's features, of which the tried one is always one."""
        if self._shown and (trial := self._shown.trial) and isinstance(trial.split.left, float):
            self._try(trial.cuts.feature, place[trial.cuts.feature])

    def _show_trial(self, trial: Trial, names: list[str]) -> None:
        ranked = self._ranked
        self.best.setChecked(trial.is_best)
        features = sorted(cuts.feature for cuts in ranked)
        self.feature.offer({at: names[at] for at in features}, trial.cuts.feature)
        self.slider.show_value(trial.at, last=len(trial.cuts.gains) - 1)

        def cell(at: int, column: int) -> str:
            cuts = ranked[at]
            if column == 0:
                return names[cuts.feature]
            values = cuts.impurity if column == 1 else cuts.gains
            return "–" if cuts.best is None else short_number(values[cuts.best])

        if self.table.isHidden():
            self.table.set_cells(Cells([], []))  # or its rows would be those of other data
        else:
            self.table.chosen = ranked.index(trial.cuts)
            headings = ["feature", f"lowest {impurity_name(trial.search.nodes)}", "gain"]
            self.table.set_lazy_cells(headings, len(ranked), cell)

    def _lay_out(self) -> None:
        curves, working, steps = Card(margin=(10, 6, 6, 4)), Card(margin=(12, 8, 10, 6)), QGridLayout()
        steps.setContentsMargins(0, 0, 0, 0)
        steps.setVerticalSpacing(0)
        steps.setColumnStretch(1, 1)
        for at, (step, formula) in enumerate(self.formulas.items()):
            steps.addWidget(muted_label(step, bold=True), at, 0)
            steps.addWidget(formula, at, 1)
        self.working = holding(steps)
        introduce(self.working, "Worked split")
        curves.add((row(*((figure, 1) for figure in (*self.charts, self.table))), 1))
        working.add(row(self.feature, (self.slider, 1), self.best, self.keep, spacing=5))
        working.add((column((self.working, 1), self.remark, spacing=2), 1))
        for figure in (*self.charts, self.table, self.working):
            Figure(figure, self.remark)
        for card in (curves, working):
            let_shrink(card, upright=False)
        self.setLayout(row((curves, 11), (working, 9)))
        leave_out(self.remark)

    def _drag(self, chart: int, x: float, y: float) -> None:
        if chart < len(self._charted) and len(self._charted[chart].gains):
            self._try(self._charted[chart].feature, x)

    def _slide(self, at: int) -> None:
        if self._shown and (trial := self._shown.trial):
            self._try(trial.cuts.feature, trial.cuts.places[at])

    def _try_best(self) -> None:
        if self._ranked and (cuts := self._ranked[0]).best is not None:
            self._try(cuts.feature, cuts.places[cuts.best])

    def _try(self, feature: int, place: float | None = None) -> None:
        shown = self._shown
        assert shown is not None
        path, name = shown.grown.path_of(shown.node), shown.fit.schema.feature_names[feature]
        threshold = None if place is None else float(place)
        self.session.set_options({TREE_NODE: path, TREE_FEATURE: name, TREE_THRESHOLD: threshold})

    def _keep(self) -> None:
        """Splits that were kept under the node go with its old split."""
        shown = self._shown
        if shown is None or shown.trial is None:
            return
        new = shown.trial.split
        others = shown.study.fit.model.kept
        kept = [*(split for split in others if not split.path.startswith(new.path)), new]
        written = [[list(part) if isinstance(part, tuple) else part for part in split] for split in kept]
        splits = max(shown.position + (not shown.fit.is_split[shown.node]), len(kept))
        self.session.edit_options(
            fresh_trial() | {TREE_KEPT: written, TREE_GREEDY: False, TREE_STEP: splits, TREE_NODE: new.path}
        )


def _worked(trial: Trial) -> list[list[Piece]]:
    worked, nodes = trial.worked, trial.search.nodes
    groups = worked.left, worked.right, worked.node
    yes, no, both = (short_number(group.weight) for group in groups)
    left, right, before = (short_number(group.impurity) for group in groups)
    after, gain = short_number(worked.impurity), short_number(worked.gain)
    return [
        impurity_formula(worked.left, nodes),
        impurity_formula(worked.right, nodes),
        typeset(f"{yes}/{both} × {left} + {no}/{both} × {right} = *{after}*"),
        typeset(f"{before} − {after} = *{gain}*"),
    ]


def _chart(trial: Trial, cuts: Cuts) -> ChartSpec:
    """Every feature's has the same scale."""
    look, search, name = theme.current(), trial.search, impurity_name(trial.search.nodes)
    before, places = search.group.impurity, cuts.places
    fall = max(1.45 * max(each.gains.max(initial=0) for each in search.ranked()), 0.25 * before) or 1
    y = ChartAxis(f"{name} after the split", (max(before - fall, 0) - 0.02 * fall, before + 0.14 * fall))
    x, colour, is_few = _axis(trial, cuts), look.models[search.nodes.fit.model.key], len(places) <= _FEW_CUTS
    parts: list[Part] = [Segments((-np.inf, np.inf), (before, before), look.faint, 1, DASHED)]
    is_right = cuts is not trial.cuts or places[trial.at] < sum(x.range) / 2  # clear of the threshold's line
    edge = np.inf if is_right else -np.inf
    parts.append(Annotation("no split", edge, before, look.muted, is_right, (0, -8)))
    is_gaps = np.isnan(cuts.thresholds)
    heights = np.where(is_gaps, np.nan, cuts.impurity)
    if not cuts.is_allowed.all():
        parts.append(Stroke("leaf too small", places, heights, look.border, 1.6, dotted=is_few))
    parts.append(Stroke(name, places, np.where(cuts.is_allowed, heights, np.nan), colour, 1.8, dotted=is_few))
    if is_gaps.any():
        parts.append(Mark("is missing", places[0], cuts.impurity[0], colour))
    if (best := cuts.best) is not None:
        is_greedy = cuts is search.ranked()[0]
        parts.append(Mark("", places[best], cuts.impurity[best], colour, is_hollow=True))
        parts += [Annotation("best", places[best], cuts.impurity[best], look.text, 0, (6, 12))] * is_greedy
    marks: list[Part] = []
    if cuts is trial.cuts:
        place = places[trial.at]
        marks = [
            Segments((place, place), (-np.inf, np.inf), look.accent, 2),
            Mark("", place, trial.worked.impurity, look.accent),
        ]

    def hover(place: float, height: float) -> Hover:
        if not len(places):
            return Hover(["All of these cases have the same value."])
        at = cuts.nearest(place)
        heading = "is missing" if is_gaps[at] else x.show(places[at])
        warning = ["a leaf would be too small"] * (not cuts.is_allowed[at])
        return Hover([heading, f"{name}  {short_number(cuts.impurity[at])}", *warning])

    return ChartSpec(x, y, parts, marks, Labels(), hover=hover)


def _axis(trial: Trial, cuts: Cuts) -> ChartAxis:
    feature = trial.search.train.schema.features[cuts.feature]
    if feature.levels is None:
        axis = ChartAxis(f"threshold on {feature.name}", span(cuts.places), feature_ticks(feature))
        return replace(axis, show=lambda place: f"{feature.name} ≤ {show_value(feature, place)}")
    names = trial.search.level_names(cuts)
    order = "class share" if trial.search.train.schema.classes else "mean"
    axis = ChartAxis(f"{feature.name}, in order of {order}", (-0.5, len(names) - 0.5), level_ticks(names))
    return replace(axis, show=lambda place: f"between {names[int(place)]} and {names[int(place) + 1]}")


def _why_not_keep(shown: ShownTree, trial: Trial) -> str:
    model = shown.fit.model
    if len(trial.split.path) == model.depth:
        return f"The depth limit of {model.depth} allows no split here."
    if not trial.worked.is_allowed:
        return f"Each leaf must hold at least {counted(model.min_leaf_on(shown.fit.train), 'case')}."
    return "The tree already makes this split." * trial.is_trees


def _remark(shown: ShownTree, trial: Trial) -> str:
    gaps = f" ({trial.rule.missing_text})" * trial.rule.mentions_missing
    rule, best = f"“{trial.rule.text}”{gaps}", trial.search.ranked()[0]
    if not trial.is_trees and (why_not := _why_not_keep(shown, trial)):
        return f"{rule} cannot be made. {why_not}"
    if not trial.worked.node.impurity:
        return "This node is pure, so no split gains anything and the tree stops here."
    if trial.is_best and trial.is_trees:
        verdict = "the tree takes it" if shown.fit.is_split[shown.node] else "the tree will take it"
        return f"{rule} gains most, so {verdict}."
    if trial.is_best:
        verdict = "it ties with the tree's" if shown.grown.is_split[shown.node] else "the tree would take it"
        return f"{rule} gains most, so {verdict}."
    text = f"{rule} gains {brief(trial.worked.gain)}."
    if trial.cuts.penalty:
        text += f" So many levels gain {brief(trial.cuts.penalty)} by chance alone, which does not count."
    if best.best is not None and np.isfinite(best.merit):
        name = shown.fit.schema.feature_names[best.feature]
        text += f" The best split, on {name}, gains {brief(best.gains[best.best])}."
    return text + (" You have kept this one." if trial.is_trees else "")
