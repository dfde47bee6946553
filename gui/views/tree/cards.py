"""The tree's map with its scores, and its diagram with what can be done to it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.common.wording import counted
from engine.display import options
from engine.one_tree.shown import ShownTree
from gui.controls.editing.editor import PointEditor
from gui.plots.legend import Legend
from gui.state import VALIDATION, Session
from gui.views.feature_pickers import FeaturePickers
from gui.views.layers_button import LayersButton
from gui.views.tree.linked import LinkedPlots
from gui.views.tree.pictures import TreePicture
from gui.views.tree.wording import leaves
from gui.widgets import Card, Chip, Label, add_to, holding, let_shrink, muted_line, row, set_tip, theme

_PIN_TIP = "Keep this tree as a candidate, to be ranked with the ensembles on the Evidence tab."
_NO_PIN_TIP = "A pin holds settings, so it cannot hold splits made by hand."


class TreeCards(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: ShownTree | None = None
        self.plots, self.legend = LinkedPlots("Tree map", "Tree diagram"), Legend()
        self.features = FeaturePickers(session, "Partial dependence on", "map")
        self.score, self.scores = Label("", "figure", bold=True, name="Tree score"), muted_line()
        self.size_text, self.shape = Label("", "figure", bold=True, name="Tree size"), muted_line()
        choose = partial(session.set_option, options.TREE_GREEDY)
        self.yours = Chip("Yours", partial(choose, False), "Show the tree with your splits.")
        self.greedy = Chip("Greedy", partial(choose, True), "Show the tree that chooses every split itself.")
        forget = Chip("Forget my splits", partial(session.edit_options, {options.TREE_KEPT: None}))
        self._kept = holding(row(self.yours, self.greedy, forget, spacing=3))
        self.pin = Chip("Pin", self._pin, name="Pin this tree")
        map_card, diagram_card = Card(margin=(10, 6, 6, 4)), Card(margin=(10, 6, 10, 6))
        for card, line in ((map_card, self.scores), (diagram_card, self.shape)):
            line.setContentsMargins(0, theme.current().pixels(6), 0, 0)
            let_shrink(card)
        add_to(map_card.heading, self.score, (self.scores, 1))
        add_to(diagram_card.heading, self.size_text, (self.shape, 1), self._kept, self.pin)
        map_card.add_figure(
            self.plots.map, 1, (self.score, self.scores), self.plots.map.kind, legend=self.legend
        )
        self.key = holding(row((self.legend, 1), LayersButton(session)))
        map_card.add(self.key, row(self.features, None))
        diagram_card.add_figure(self.plots.diagram, 1, (self.size_text, self.shape), legend=self.legend)
        self.setLayout(row((map_card, 2), (diagram_card, 3)))
        PointEditor(self.plots.map, session)

    def show_tree(self, shown: ShownTree, picture: TreePicture) -> None:
        self._shown, curve, at, metric = shown, shown.curve, shown.position, shown.experiment.chosen_metric
        self.plots.show_picture(picture)
        self.legend.set_scene(picture.scene)
        self.features.set_grid(picture.scene.grid)
        train = metric.show(curve.train[at])
        if len(curve.validation):
            self.score.setText(metric.show(curve.validation[at]))
            self.scores.setText(f"validation {metric.label}   {train} training")
        else:
            self.score.setText(train)
            why = "validation is hidden" if VALIDATION.is_hidden(self._session) else "no validation cases"
            self.scores.setText(f"training {metric.label}   {why}")
        is_yours = shown.study is not shown.greedy
        self.size_text.setText(leaves(curve.leaves[at]))
        by_hand = f", {counted(len(shown.grown.kept_paths), 'split')} by hand" * is_yours
        self.shape.setText(f"depth {shown.depth}{by_hand}")
        if picture.sides:
            self.shape.setText("before the split that is being tried")
        for figure in (self.score, self.size_text):
            # A figure that holds its size spares the whole card a new layout and painting.
            metrics, step = figure.fontMetrics(), theme.current().pixels(10)
            width = (metrics.horizontalAdvance(figure.text()) // step + 1) * step
            figure.setFixedSize(width, metrics.height())
            figure.set_colour(theme.current().faint if picture.sides else theme.current().text)
        self._kept.setVisible(shown.kept is not shown.greedy)
        self.yours.setChecked(is_yours)
        self.greedy.setChecked(not is_yours)
        ledger = self._session.ledger
        pin = ledger.find(shown.candidate) if ledger.pins and not is_yours else None
        self.pin.setText(f"Pinned as {pin.name}" if pin else "Pin")
        self.pin.setChecked(pin is not None)
        self.pin.setEnabled(not is_yours)
        set_tip(self.pin, _NO_PIN_TIP if is_yours else _PIN_TIP)

    def _pin(self) -> None:
        """A second click takes the pin away again."""
        if self._shown is None:
            return
        if pin := self._session.ledger.find(self._shown.candidate):
            self._session.unpin([pin])
        else:
            self._session.pin_candidates([self._shown.candidate])
