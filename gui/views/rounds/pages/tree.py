"""The round's tree as a diagram."""

from collections import deque
from collections.abc import Callable
from functools import partial

import numpy as np

from engine.common.wording import counted
from engine.rounds.round import AdaBoostRound, GradientRound, Round
from engine.rounds.rules import rule_of
from gui.editing.buttons import Chip
from gui.plots.colours import tint, value_colour
from gui.plots.round_map import sign_colours
from gui.plots.ticks import short_number
from gui.plots.tree_diagram import Box, TreeDiagram
from gui.state.session import Session
from gui.views.rounds.frame import Frame
from gui.views.rounds.options import FOLDS, LEVELS
from gui.views.rounds.pages.page import Page
from gui.views.rounds.wording import class_name, prediction_name
from gui.widgets import theme
from gui.widgets.basic import Picker, column, row

_USUAL_LEVELS, _MOST_LEVELS, _LEAF_TINT = 3, 8, 0.3


class TreePage(Page):
    title = "Tree"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._tree_key: list[object] = []
        self.diagram = TreeDiagram("Tree diagram")
        self.diagram.node_toggled.connect(self._toggle)
        self.levels = Picker(
            "Levels unfolded", {at: counted(at, "level") for at in range(1, _MOST_LEVELS + 1)}
        )
        self.levels.setFont(theme.current().font("small"))
        self.levels.picked.connect(self._unfold)
        chips = (
            Chip("Zoom in", partial(self.diagram.zoom, 1.25)),
            Chip("Zoom out", partial(self.diagram.zoom, 0.8)),
            Chip("Fit the tree", self.diagram.fit),
        )
        self.setLayout(row((self.diagram, 1), column(self.levels, *chips, None, spacing=3)))

    def gatherer(self) -> Callable[[Frame], dict[int, Box]]:
        levels = min(max(self.session.option(LEVELS, _USUAL_LEVELS), 1), _MOST_LEVELS)
        self.levels.choose(levels)
        return partial(_boxes, levels, self.session.option(FOLDS, []))

    def show_frame(self, frame: Frame, gathered: dict[int, Box]) -> str:
        if self._tree_key != _tree_key(frame.round):
            self._tree_key = _tree_key(frame.round)
            self.diagram.fit()
        self.diagram.set_boxes(gathered, frame.colour, "No tree yet. Step on to round 1.")
        if (tree := frame.round.tree) is None:
            return ""
        leaves, row_number = int(tree.is_leaf.sum()), frame.round.train.row_numbers[frame.case]
        size = f"{leaves:,} {'leaf' if leaves == 1 else 'leaves'}, depth {len(tree.levels)}"
        return f"{size}. Row {row_number}'s path is coloured. Hover a node for its region; click to fold."

    def _toggle(self, node: int) -> None:
        box = self.diagram.boxes[node]
        if box.children or box.is_folded:
            toggled = _toggled(self.session.option(FOLDS, []), self._tree_key) ^ {node}
            self.session.set_option(FOLDS, [*self._tree_key, sorted(toggled)])

    def _unfold(self, levels: int) -> None:
        self.diagram.fit()
        self.session.set_option(FOLDS, [])
        self.session.set_option(LEVELS, levels)


def _tree_key(round_: Round) -> list[object]:
    return [round_.fit.model.key, round_.number, round_.output]


def _toggled(folds: list[object], key: list[object]) -> set[int]:
    nodes = folds[-1] if folds[:-1] == key else None
    return {node for node in nodes if isinstance(node, int)} if isinstance(nodes, list) else set()


def _boxes(levels: int, folds: list[object], frame: Frame) -> dict[int, Box]:
    """A case that the user chose has its whole path unfolded."""
    round_, boxes = frame.round, dict[int, Box]()
    if (tree := round_.tree) is None:
        return boxes
    path, toggled = set(tree.path_to(int(round_.leaves[frame.case]))), _toggled(folds, _tree_key(round_))
    waiting = deque([(0, 0)])
    while waiting:
        node, depth = waiting.popleft()
        is_open = (depth < levels or (frame.is_case_chosen and node in path)) != (node in toggled)
        children = tree.children(node) if is_open else ()
        waiting.extend((child, depth + 1) for child in children)
        texts = _leaf_texts(frame, node) if tree.is_leaf[node] else _split_texts(round_, node, is_open)
        boxes[node] = Box(*texts, children, not is_open and not tree.is_leaf[node], node in path)
    return boxes


def _split_texts(round_: Round, node: int, is_open: bool) -> tuple[str, str, tuple[str, ...], str]:
    assert round_.tree is not None
    rule, look = rule_of(round_.fit, round_.tree, node), theme.current()
    title = rule.text if is_open else f"+ {round_.tree.leaf_counts[node]:,.0f} leaves"
    caption = _size(round_, node) + f" · {rule.missing_text}" * (is_open and rule.mentions_missing)
    hint = "click to fold" if is_open else "click to unfold"
    return title, caption, (rule.text, rule.missing_text, *_contents(round_, node), hint), look.shade


def _leaf_texts(frame: Frame, node: int) -> tuple[str, str, tuple[str, ...], str]:
    round_ = frame.round
    assert round_.tree is not None
    values = round_.tree.values[node]
    title, colour = leaf_answer(frame, node)
    adds = [f"adds  {short_number(values[np.abs(values).argmax()], 6)}"]
    details = title, *_contents(round_, node), *adds * isinstance(round_, AdaBoostRound | GradientRound)
    return title, _size(round_, node), details, tint(colour, _LEAF_TINT)


def leaf_answer(frame: Frame, node: int) -> tuple[str, str]:
    """What a leaf says, and its colour."""
    round_, look = frame.round, theme.current()
    assert round_.tree is not None
    values = round_.tree.values[node]
    if isinstance(round_, GradientRound):
        return f"γ = {short_number(round_.leaf_step(node))}", sign_colours(round_.classes)[int(values[0] > 0)]
    if isinstance(round_, AdaBoostRound):
        label = int(round_.leaf_classes[node])
        return f"{round_.fit.schema.target} = {class_name(round_, label)}", look.class_colour(label)
    output = int(values.argmax())
    text = f"{prediction_name(round_, output)} = {short_number(values[output], 4 if round_.classes else 6)}"
    if round_.classes:
        return text, look.class_colour(output if round_.classes > 2 else int(values[0] >= 0.5))
    low, high = frame.scene.value_range
    return text, value_colour((values[0] - low) / (high - low)).name()


def _size(round_: Round, node: int) -> str:
    weight = f" · w {short_number(round_.node_weights[node], 3)}" * isinstance(round_, AdaBoostRound)
    return counted(round_.node_cases[node], "case") + weight


def _contents(round_: Round, node: int) -> list[str]:
    cases, weight, means = (
        counted(round_.node_cases[node], "case"),
        round_.node_weights[node],
        round_.node_means[node],
    )
    if isinstance(round_, GradientRound):
        return [cases, f"mean r  {short_number(means[0])}"]
    cases += (
        f", weight {short_number(weight)}"
        if isinstance(round_, AdaBoostRound)
        else f", {counted(weight, 'draw')}"
    )
    if not round_.classes:
        return [cases, f"mean {round_.fit.schema.target}  {short_number(means[0], 6)}"]
    return [cases, ",  ".join(f"{means[at]:.1%} {class_name(round_, at)}" for at in np.argsort(-means)[:3])]
