"""The round's tree as a diagram."""

from collections import deque
from functools import partial

import numpy as np

from engine.common.wording import counted
from engine.display import options
from engine.rounds.general import Round
from engine.rounds.rules import rule_of
from engine.rounds.tree import Tree
from gui.plots import short_number, tint
from gui.plots.tree_diagram import Box, TreeDiagram
from gui.state import Session
from gui.views.rounds.explanations.general import Stage
from gui.views.rounds.frame import RoundFrame
from gui.views.rounds.pages.page import Caption, RoundPage
from gui.views.tree.wording import leaves
from gui.widgets import Chip, Picker, column, leave_out, row, theme

_MOST_LEVELS, _LEAF_TINT = 8, 0.3


class TreePage(RoundPage):
    reads = options.ROUNDS_LEVELS, options.ROUNDS_FOLDS

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._tree_key: list[object] = []
        self.diagram = TreeDiagram("Tree diagram")
        self.diagram.node_toggled.connect(self._toggle)
        labels = {at: counted(at, "level") for at in range(1, _MOST_LEVELS + 1)}
        self.levels = Picker("Levels unfolded", labels, self._unfold, small=True)
        chips = (
            Chip("Zoom in", partial(self.diagram.zoom, 1.25)),
            Chip("Zoom out", partial(self.diagram.zoom, 0.8)),
            Chip("Fit the tree", self.diagram.fit),
        )
        self.figures = [self.diagram]
        self.setLayout(row((self.diagram, 1), column(self.levels, *chips, None, spacing=3)))
        leave_out(self.levels, *chips)

    @staticmethod
    def gather(frame: RoundFrame) -> dict[int, Box]:
        """A case that the user chose has its whole path unfolded."""
        round_, boxes, levels = frame.round, dict[int, Box](), _levels(frame)
        if (tree := frame.tree) is None:
            return boxes
        path = set(tree.path_to(int(round_.leaves[frame.case])))
        toggled = _toggled(frame.option(options.ROUNDS_FOLDS), _tree_key(round_))
        waiting = deque([(0, 0)])
        while waiting:
            node, depth = waiting.popleft()
            is_open = (depth < levels or (frame.is_case_chosen and node in path)) != (node in toggled)
            boxes[node] = _box(frame, tree, node, is_open, node in path)
            waiting.extend((child, depth + 1) for child in boxes[node].children)
        return boxes

    def show_frame(self, frame: RoundFrame, gathered: dict[int, Box]) -> Caption:
        self.levels.choose(_levels(frame))
        if self._tree_key != _tree_key(frame.round):
            self._tree_key = _tree_key(frame.round)
            self.diagram.fit()
        next_step = "fit it" if frame.round.number else "round 1"
        self.diagram.set_boxes(gathered, frame.colour, f"No tree yet. Step on to {next_step}.")
        if (tree := frame.tree) is None:
            return "", ""
        size = f"{leaves(tree.is_leaf.sum())}, depth {len(tree.levels)}"
        hint = "Hover a node for its region; click to fold."
        return f"{size}. Row {frame.row_number}'s path is coloured.", hint

    def _toggle(self, node: int) -> None:
        box = self.diagram.boxes[node]
        if box.children or box.is_folded:
            toggled = _toggled(self.session.option(options.ROUNDS_FOLDS), self._tree_key) ^ {node}
            self.session.set_option(options.ROUNDS_FOLDS, [*self._tree_key, sorted(toggled)])

    def _unfold(self, levels: int) -> None:
        self.diagram.fit()
        self.session.set_option(options.ROUNDS_FOLDS, [])
        self.session.set_option(options.ROUNDS_LEVELS, levels)


def _levels(frame: RoundFrame) -> int:
    return min(max(frame.option(options.ROUNDS_LEVELS), 1), _MOST_LEVELS)


def _tree_key(round_: Round) -> list[object]:
    return [round_.fit.model.key, round_.number, round_.output]


def _toggled(folds: list[object], key: list[object]) -> set[int]:
    nodes = folds[-1] if folds[:-1] == key else None
    return {node for node in nodes if isinstance(node, int)} if isinstance(nodes, list) else set()


def _box(frame: RoundFrame, tree: Tree, node: int, is_open: bool, is_on_path: bool) -> Box:
    explanation = frame.explanation
    size, lines = explanation.node_size(node), explanation.node_lines(node)
    if tree.is_leaf[node] and not explanation.shows_answers:
        return Box("?", size, (size,), theme.current().card, is_on_path)
    if tree.is_leaf[node]:
        title, colour = explanation.leaf_answer(node)
        values = tree.values[node]
        fill = tint(colour or frame.scene.colour_of(values[0]), _LEAF_TINT)
        if explanation.tree_factor and frame.stage >= Stage.STEP:  # so its answer is not yet what it adds
            lines.append(f"adds  {short_number(values[np.abs(values).argmax()], 6)}")
        return Box(title, size, (title, *lines), fill, is_on_path)
    rule, fill = rule_of(frame.round.fit, tree, node), theme.current().shade
    hint = "click to fold" if is_open else "click to unfold"
    details = rule.text, *rule.level_lines, rule.missing_text, *lines, hint
    if not is_open:
        return Box(f"+ {tree.leaf_counts[node]:,.0f} leaves", size, details, fill, is_on_path, is_folded=True)
    caption = f"{size} · {rule.missing_text}" if rule.mentions_missing else size
    return Box(rule.text, caption, details, fill, is_on_path, tree.children(node))
