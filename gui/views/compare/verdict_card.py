from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QSizePolicy

from engine.evidence.metrics import Metric
from engine.evidence.verdict import Verdict
from gui import theme
from gui.plots.gap_plot import GapPlot
from gui.widgets import Card, Label, column, holding, paint_background, set_tip


class VerdictCard(Card):
    def __init__(self) -> None:
        super().__init__("Verdict")
        look = theme.current()
        self.summary = Label("", "small", wrap=True)
        self.notes = Label("", "small", colour=look.muted, wrap=True)
        self.gaps = GapPlot()
        self.gaps.setFixedHeight(look.pixels(96))
        self.words = column(self.summary, self.notes, None, spacing=4)
        contents, scroller = holding(self.words), QScrollArea()
        paint_background(contents, look.card)
        scroller.setWidget(contents)
        scroller.setWidgetResizable(True)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.body.addWidget(scroller, 1)
        self.body.addWidget(self.gaps)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def show_verdict(self, verdict: Verdict | None, metric: Metric, hold_still: bool) -> None:
        self.title.setText(verdict.headline if verdict else "Fitting…")
        self.summary.setText(verdict.summary if verdict else "The verdict follows once every model is whole.")
        self.notes.setText(" ".join(verdict.notes) if verdict else "")
        set_tip(self.summary, verdict.settings if verdict else "")
        self.gaps.set_standings(verdict.standings if verdict else (), metric, hold_still or verdict is None)
        self.gaps.setVisible(verdict is None or verdict.cases > 0)

    def show_hint(self, hint: str) -> None:
        """There is too little drawn to fit anything."""
        self.title.setText("Draw some points")
        self.summary.setText(hint)
        self.notes.setText("")
        set_tip(self.summary, "")
        self.gaps.hide()
