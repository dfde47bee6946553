"""The tree's map with its scores, and its diagram with what can be done to it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.common.wording import counted
from engine.display import options
from engine.one_tree.shown import ShownTree
from gui.controls.editing.editor import PointEditor
from gui.plots.legend import Legend
from gui.state import Session
from gui.state.hiding import VALIDATION
from gui.views.feature_pickers import FeaturePickers
from gui.views.layers_button import LayersButton
from gui.views.tree.linked import LinkedPlots
from gui.views.tree.pictures import TreePicture
from gui.views.tree.wording import leaves
from gui.widgets import Card, Chip, Label, Line, holding, let_shrink, row, set_tip, theme

_PIN_TIP = "Keep this tree as a candidate, to be ranked with the ensembles on the Evidence tab."


class TreeCards(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        look = theme.current()
        self._session = session
        self._shown: ShownTree | None = None
        self.plots, self.features = (
            LinkedPlots("Tree map", "Tree diagram"),
            FeaturePickers(session, "Partial dependence on", "map"),
        )
        self.score, self.size_text = (
            Label("", "figure", bold=True, name="Tree score"),
            Label("", "figure", bold=True, name="Tree size"),
        )
        self.scores, self.shape = (Line("", "small", colour=look.muted) for _ in range(2))
        self.legend = legend = Legend()
        self.yours = Chip(
            "Yours",
            partial(session.set_option, options.TREE_GREEDY, False),
            "Show the tree with your splits.",
        )
        self.greedy = Chip(
            "Greedy",
            partial(session.set_option, options.TREE_GREEDY, True),
            "Show the tree that chooses every split itself.",
        )
        forget = Chip("Forget my splits", partial(session.edit_options, {options.TREE_KEPT: None}))
        self._kept = holding(row(self.yours, self.greedy, forget, spacing=3))
        self.pin = Chip("Pin", self._pin)
        self.pin.setAccessibleName("Pin this tree")
        map_card, diagram_card = Card(margin=(10, 6, 6, 4)), Card(margin=(10, 6, 10, 6))
        for card, figure, line in (
            (map_card, self.score, self.scores),
            (diagram_card, self.size_text, self.shape),
        ):
            line.setContentsMargins(0, look.pixels(6), 0, 0)
            card.heading.addWidget(figure)
            card.heading.addWidget(line, 1)
            let_shrink(card)
        diagram_card.heading.addWidget(self._kept)
        diagram_card.heading.addWidget(self.pin)
        map_card.add_figure(self.plots.map, 1, (self.score, self.scores), self._map_note).legend = legend
        self.key = holding(row((legend, 1), LayersButton(session)))
        map_card.body.addWidget(self.key)
        map_card.body.addLayout(row(self.features, None))
        diagram_card.add_figure(self.plots.diagram, 1, (self.size_text, self.shape)).legend = legend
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
            figure.setFixedSize(
                (metrics.horizontalAdvance(figure.text()) // step + 1) * step, metrics.height()
            )
            figure.set_colour(theme.current().faint if picture.sides else theme.current().text)
        self._kept.setVisible(shown.kept is not shown.greedy)
        self.yours.setChecked(is_yours)
        self.greedy.setChecked(not is_yours)
        pin = (
            None if is_yours or not self._session.ledger.pins else self._session.ledger.find(shown.candidate)
        )
        self.pin.setText(f"Pinned as {pin.name}" if pin else "Pin")
        self.pin.setChecked(pin is not None)
        self.pin.setEnabled(not is_yours)
        set_tip(
            self.pin, "A pin holds settings, so it cannot hold splits made by hand." if is_yours else _PIN_TIP
        )

    def _pin(self) -> None:
        """A second click takes the pin away again."""
        if self._shown is None:
            return
        if pin := self._session.ledger.find(self._shown.candidate):
            self._session.unpin([pin])
        else:
            self._session.pin_candidates([self._shown.candidate])

    def _map_note(self) -> str:
        picture = self.plots.picture
        return "partial dependence" if picture and picture.scene.grid.is_partial else ""
