from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from engine.evidence.judging.verdict import Verdict
from engine.metrics import Metric
from gui.plots.line_chart import LineChart
from gui.state.session import Session
from gui.state.source_editor import editor_of, table_source
from gui.views.compare.gaps import gaps_spec
from gui.widgets import theme
from gui.widgets.buttons import Button
from gui.widgets.card import Card
from gui.widgets.figure import Figure
from gui.widgets.labels import Label, literal, set_tip
from gui.widgets.layouts import column, scrolling


class VerdictCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Verdict")
        look = theme.current()
        self._session = session
        self.title.hide()
        self.headline = Label("Verdict", "title", bold=True, wrap=True)  # its last words are the verdict
        self.drop_button = Button("Leave out the leaking features", self._drop_leakage, primary=True)
        self.drop_button.setFont(look.font("small"))
        self.drop_button.hide()
        self.summary = Label("", "small", wrap=True)
        self.notes = Label("", "small", colour=look.muted, wrap=True)
        self.gaps = LineChart("Each rival's distance behind the leader", grid=False)
        Figure(self.gaps, self.headline, self.summary, self.notes)
        self.gaps.setFixedHeight(look.pixels(96))
        self.words = column(self.headline, self.summary, self.notes, None, spacing=4)
        self.body.addWidget(scrolling("The verdict in words", self.words), 1)
        self.body.addWidget(self.drop_button)
        self.body.addWidget(self.gaps)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def show_verdict(self, verdict: Verdict | None, metric: Metric, hold_still: bool) -> None:
        self.headline.setText(verdict.headline if verdict else "Fitting…")
        self.summary.setText(verdict.summary if verdict else "The verdict follows once every model is whole.")
        self.notes.setText(" ".join(verdict.notes) if verdict else "")
        set_tip(self.summary, verdict.settings if verdict else "")
        held = self.gaps.ranges[0] if hold_still or verdict is None else None
        self.gaps.set_spec(gaps_spec(verdict.standings[1:] if verdict else (), metric, held))
        self.gaps.setVisible(verdict is None or verdict.cases > 0)
        self._offer_drop()

    def show_hint(self, hint: str) -> None:
        """There is too little drawn to fit anything."""
        self.headline.setText("Draw some points")
        self.summary.setText(hint)
        self.notes.setText("")
        set_tip(self.summary, "")
        self.gaps.hide()
        self.drop_button.hide()

    def _leakage(self) -> tuple[str, ...]:
        split = self._session.split
        return split.leakage if split and table_source(self._session) else ()

    def _offer_drop(self) -> None:
        names, width = self._leakage(), theme.current().pixels(72)
        self.drop_button.setVisible(bool(names))
        if names:
            brief = (
                self.drop_button.fontMetrics().elidedText(
                    name, Qt.TextElideMode.ElideRight, 2 * width // len(names)
                )
                for name in names
            )
            self.drop_button.setText(literal(f"Leave out {' and '.join(brief)}"))
            set_tip(
                self.drop_button, f"Fit again without {' and '.join(names)}, which may give the target away."
            )

    def _drop_leakage(self) -> None:
        names = self._leakage()
        editor_of(self._session).change(lambda source: source.without(names))
