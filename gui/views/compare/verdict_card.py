"""The verdict in words, and how far each rival is behind the leader, with its 95% interval."""

import math
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt

from engine.evidence.judging.standings import Standing
from engine.evidence.judging.verdict import Verdict
from engine.metrics import Metric
from gui.plots import Annotation, ChartAxis, ChartSpec, Hover, LineChart, Mark, Part, Range, Segments
from gui.plots.ticks import no_ticks, round_up, short_number
from gui.state import Session, editor_of, table_source
from gui.widgets import Button, Card, Figure, column, let_shrink, scrolling, theme
from gui.widgets.labels import Label, literal, muted_label, set_tip

_Gap = tuple[float, float, float]  # behind, and its interval's ends, which are NaN if there is none


class VerdictCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Verdict")
        self._session = session
        self.title.hide()
        self.headline = Label("Verdict", "title", bold=True, wrap=True)  # its last words are the verdict
        self.drop_button = Button("Leave out the leaking features", self._drop, primary=True, small=True)
        self.drop_button.hide()
        self.summary = Label("", "small", wrap=True)
        self.notes = muted_label(wrap=True)
        self.gaps = LineChart("Each rival's distance behind the leader", grid=False)
        Figure(self.gaps, self.headline, self.summary, self.notes)
        if not theme.current().is_brief:  # or the card has a column to itself, and the intervals fill it
            self.gaps.setFixedHeight(theme.current().pixels(96))
        self.words = column(self.headline, self.summary, self.notes, None, spacing=4)
        self.add((scrolling("The verdict in words", self.words), 1), self.drop_button)
        self.body.addWidget(self.gaps, 3 * theme.current().is_brief)
        let_shrink(self)

    def show_verdict(self, verdict: Verdict | None, metric: Metric, hold_still: bool) -> None:
        self.headline.setText(verdict.headline if verdict else "Fitting…")
        self.summary.setText(verdict.summary if verdict else "The verdict follows once every model is whole.")
        self.notes.setText(" ".join(verdict.notes) if verdict else "")
        set_tip(self.summary, verdict.settings if verdict else "")
        held = self.gaps.ranges[0] if hold_still or verdict is None else None
        self.gaps.set_spec(_gaps_spec(verdict.standings[1:] if verdict else (), metric, held))
        self.gaps.setVisible(verdict is None or verdict.cases > 0)
        self._offer_drop()

    def show_hint(self, headline: str, hint: str) -> None:
        """In place of a verdict."""
        self.headline.setText(headline)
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
            elide = self.drop_button.fontMetrics().elidedText
            brief = (elide(name, Qt.TextElideMode.ElideRight, 2 * width // len(names)) for name in names)
            self.drop_button.setText(literal(f"Leave out {' and '.join(brief)}"))
            tip = f"Fit again without {' and '.join(names)}, which may give the target away."
            set_tip(self.drop_button, tip)

    def _drop(self) -> None:
        names = self._leakage()
        editor_of(self._session).change(lambda source: source.without(names))


def _gaps_spec(rivals: Sequence[Standing], metric: Metric, held: Range | None) -> ChartSpec:
    """A range that is `held` stays as it is."""
    look = theme.current()
    unit, name = (100, "points") if metric.name == "error" else (1, metric.label)
    gaps = [(unit * rival.behind, unit * rival.low, unit * rival.high) for rival in rivals]
    parts: list[Part] = [
        Segments((0, 0), (math.inf, 0), look.faint),
        Segments((-math.inf, math.inf), (0, 0), look.border),
    ]
    for at, (rival, (behind, low, high)) in enumerate(zip(rivals, gaps, strict=True)):
        colour, height = look.models.get(rival.key, look.text), len(rivals) - at - 0.72
        x = behind if math.isfinite(behind) else 0
        if math.isfinite(low):
            parts.append(Segments((low, high), (height, height), colour, 2))
        parts.append(Annotation(rival.title, x, height, colour, shift=(0, -11), bounds=(0, -8, 8, 0)))
        parts.append(Mark("", x, height, colour))
    across = ChartAxis(f"{name} behind", held or _range(gaps))
    lanes = ChartAxis("", (0, max(1, len(rivals))), no_ticks)
    return ChartSpec(across, lanes, marks=parts, hover=partial(_hover, gaps))


def _range(gaps: list[_Gap]) -> Range:
    ends = [0, *(end for gap in gaps for end in gap if math.isfinite(end))]
    reach = round_up(max(map(abs, ends)) or 1)
    return -(round_up(-min(ends)) if min(ends) < -0.1 * reach else 0.1 * reach), reach


def _hover(gaps: list[_Gap], x: float, y: float) -> Hover:
    if not gaps:
        return Hover()
    gap = gaps[min(len(gaps) - 1, max(0, int(len(gaps) - y)))]
    behind, low, high = (short_number(value, 3) for value in gap)
    return Hover([f"{behind} behind" + f" ({low} to {high})" * math.isfinite(gap[1])])
