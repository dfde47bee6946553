"""A round of gradient boosting as it is done on paper: the cases, the splits' gains and the leaves' steps."""

from collections.abc import Sequence

import numpy as np

from engine.rounds.gains import first_split_choices, gain_at
from engine.rounds.general import MOST_LISTED
from engine.rounds.gradient import GradientRound
from engine.rounds.rules import rule_of, short_threshold, show_beside
from engine.rounds.tree import Tree
from gui.plots import short_number
from gui.state import Session
from gui.views.rounds.explanations.general import Stage, numbers
from gui.views.rounds.explanations.gradient import GradientExplanation, gain_working, show_weight
from gui.views.rounds.frame import RoundFrame
from gui.views.rounds.pages.page import Caption, CaseTable, RoundPage
from gui.views.rounds.wording import outcome_heading, show_outcome
from gui.widgets import row, theme
from gui.widgets.layouts import set_upright
from gui.widgets.table import Cells

_MOST_NODES, _LEAST_NAME = 32, 50


_Listing = tuple[Cells, int | None]  # with the row to shade


class _WorkingTable(CaseTable):
    def column_widths(self, room: int) -> Sequence[int]:
        """A shortage falls on the names in the first column, since a cut sum cannot be checked."""
        rows = [[heading.text for heading in self.headings], *self.cells.rows]
        wanted = [max(map(self._measure, texts)) + 10 for texts in zip(*rows, strict=False)]
        left = room - sum(wanted[1:])
        is_enough = wanted and theme.current().pixels(_LEAST_NAME) <= left < wanted[0]
        return [left, *wanted[1:]] if is_enough else super().column_widths(room)


class ArithmeticPage(RoundPage):
    stands_alone = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        names = "Every case's arithmetic", "The splits' gains", "The leaves' steps"
        self.cases, self.splits, self.leaves = self.figures = [_WorkingTable(name, session) for name in names]
        self._sums = row((self.splits, 1), (self.leaves, 1), spacing=16)
        self._tables = row((self.cases, 6), (self._sums, 18), spacing=16)
        self.setLayout(self._tables)

    @staticmethod
    def gather(frame: RoundFrame) -> tuple[Cells, _Listing, _Listing]:
        explanation, tree = frame.explanation, frame.tree
        assert isinstance(explanation, GradientExplanation)
        return _cases(frame), _splits(explanation, tree), _leaves(explanation, tree, frame.case)

    def show_frame(self, frame: RoundFrame, gathered: tuple[Cells, _Listing, _Listing]) -> Caption:
        round_, (cases, splits, leaves) = frame.round, gathered
        assert isinstance(round_, GradientRound)
        self.cases.list_cases(frame, cases, range(len(cases.rows)))
        self.splits.set_cells(*splits)
        self.leaves.set_cells(*leaves)
        self.cases.setVisible(bool(cases.rows))
        # Weighted or logarithmic sums are too long for three tables abreast, as are any in large type.
        is_long = bool(cases.rows and (round_.is_weighted or round_.loss.is_balanced))
        set_upright(self._sums, is_long or theme.current().is_brief)
        self._tables.setStretch(0, 15 if is_long else 6)
        if frame.tree is None:
            return "No tree yet.", ""
        if frame.tree.is_leaf.sum() > _MOST_NODES:
            return f"The first {_MOST_NODES} splits and leaves.", ""
        return "A node takes the split that gains most.", ""


def _cases(frame: RoundFrame) -> Cells:
    """All of them in their own order, if they are few enough for a pencil."""
    round_, schema = frame.round, frame.round.train.schema
    assert isinstance(round_, GradientRound)
    cases = np.arange(len(round_.train) if len(round_.train) <= MOST_LISTED else 0)
    if len(schema.features) == 1:
        heading, values = schema.features[0].name, round_.train.columns[0, cases]
        names = [show_beside(schema.features[0], value, np.nan) for value in values]
    else:
        heading, names = "row", [str(number) for number in round_.train.row_numbers[cases]]
    names = [name if round_.weights[case] else f"{name} (out)" for case, name in enumerate(names)]
    *before, after = frame.explanation.case_columns(cases).items()
    columns = dict([*before, *[("h", numbers(round_.curvatures[cases]))] * round_.is_newton, after])
    rows = zip(names, (show_outcome(round_, case) for case in cases.tolist()), *columns.values(), strict=True)
    return Cells([heading, outcome_heading(round_), *columns], list(rows))


def _splits(explanation: GradientExplanation, tree: Tree | None) -> _Listing:
    """A stump on a few cases is listed among all that it could have been."""
    round_ = explanation.round
    score = explanation.with_weights("(Σr)²/(Σh + λ)" if round_.is_newton else "(Σr)²/n")
    headings, chosen = ["split", f"{score}: yes + no − both", "gain"], None
    if tree is None:
        return Cells(headings, []), None
    if len(tree) <= 3 and (choices := first_split_choices(round_)):
        name, taken = round_.train.schema.features[0].name, float(tree.nodes["threshold"][0])
        gains = [(f"{name} ≤ {short_threshold(round_.fit, 0, at)[0]}", gain) for at, gain in choices.items()]
        chosen = int(np.abs(np.array(list(choices)) - taken).argmin()) if len(tree) == 3 else None
    else:
        nodes = [node for level in tree.levels for node in level.tolist()][:_MOST_NODES]
        gains = [(rule_of(round_.fit, tree, node).text, gain_at(round_, node)) for node in nodes]
    rows = [(rule, gain_working(gain, round_.is_newton), short_number(gain.value)) for rule, gain in gains]
    return Cells(headings, rows), chosen


def _leaves(explanation: GradientExplanation, tree: Tree | None, case: int) -> _Listing:
    """From left to right. The followed case's is never left out."""
    round_, rule = explanation.round, explanation.step_rule().replace(" of y − F", "")
    headings = ["leaf", explanation.with_weights("n"), rule, "γ", "ν γ"]
    if tree is None:
        return Cells(headings, []), None
    followed = int(round_.leaves[case])
    leaves = sorted({*tree.leaf_order[:_MOST_NODES], followed}, key=tree.leaf_order.index)
    rows = []
    for leaf in leaves:
        step = round_.leaf_step(leaf)
        working = [explanation.step_working(leaf), short_number(step), short_number(round_.rate * step)]
        size = show_weight(round_.node_weights[leaf])
        rows.append((_last_answer(round_, tree, leaf), size, *explanation.from_stage(Stage.STEP, working)))
    return Cells(headings, rows), leaves.index(followed)


def _last_answer(round_: GradientRound, tree: Tree, leaf: int) -> str:
    *earlier, _ = tree.path_to(leaf)
    if not earlier:
        return "all cases"
    rule, is_yes = rule_of(round_.fit, tree, earlier[-1]), leaf == tree.children(earlier[-1])[0]
    return "… " * (len(earlier) > 1) + (rule.text if is_yes else rule.opposite)
