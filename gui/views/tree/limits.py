"""The single tree's own settings."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from engine.settings import TREE_CRITERION, TREE_DEPTH, TREE_MIN_LEAF, TREE_SMOOTHING, Setting
from gui.controls.setting_controls import SwitchControl
from gui.state import Session, call_now_and_on
from gui.widgets import Picker, row, set_tip, theme

_DEPTHS, _LEAVES = (*range(1, 9), 10, 12, 15, 20), (1, 2, 3, 5, 10, 20, 50, 100, 200, 500)


class Limits(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.depths, self.leaves = self._picker(TREE_DEPTH), self._picker(TREE_MIN_LEAF)
        self.criterion = self._picker(TREE_CRITERION)
        self.smoothing = SwitchControl(TREE_SMOOTHING, session)
        self.setLayout(row(self.smoothing, self.depths, self.leaves, self.criterion, spacing=4))
        call_now_and_on(self._follow, session.experiment_changed, session.split_changed)

    def minimumSizeHint(self) -> QSize:
        """On a small screen its words are cut short, rather than the window widened."""
        return super().minimumSizeHint().boundedTo(QSize(theme.current().pixels(240), 100))

    def _picker(self, setting: Setting) -> Picker:
        picker = Picker(setting.label, on_pick=partial(self._change, setting.name), small=True)
        picker.setFixedHeight(theme.current().pixels(23))
        set_tip(picker, setting.help)
        return picker

    def _change(self, name: str, value: Any) -> None:
        self._session.change(**{name: value})

    def _follow(self) -> None:
        """A value from a file or a flag joins those on offer."""
        experiment, split = self._session.experiment, self._session.split
        tree, classes = experiment.tree, experiment.source.class_count
        depths = {depth: f"depth {depth}" for depth in sorted({*_DEPTHS, tree.depth or 1})}
        self.depths.offer({None: "any depth", **depths}, tree.depth)
        automatic = tree.changed(min_leaf=None).min_leaf_on(split.train) if split and len(split.train) else 1
        sizes = sorted({*_LEAVES, automatic, tree.min_leaf or 1})
        chosen = None if tree.min_leaf == automatic else tree.min_leaf
        leaves = {None if size == automatic else size: f"minimum leaf {size:,}" for size in sizes}
        self.leaves.offer(leaves, chosen)
        self.criterion.offer(TREE_CRITERION.options_for(classes), tree.criterion)
        self.criterion.setVisible(classes > 0)
        self.smoothing.follow(None)
        # It changes no predicted class, and so matters only where probabilities are scored.
        matters = tree.smoothing or experiment.chosen_metric.name != "error"
        self.smoothing.setVisible(classes > 0 and matters)
