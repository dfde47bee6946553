"""The evidence on one A4 page: what it comes to, the question, the verdict, the ranking and the plots."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QLayout, QWidget

from engine.common.arrays import Floats
from engine.common.progress import last_of, reported
from engine.common.version import __version__
from engine.common.wording import counted, listed
from engine.comparison import Comparison
from engine.display.maps import prediction_map
from engine.display.options import FOCUS, HIDE_TRUTH, HIDE_VALIDATION
from engine.evidence.choosing.board import Board, BoardRow, compare_with_pins, weigh
from engine.evidence.judging.verdict import distance
from engine.lab import Lab
from engine.metrics import DEVIANCE
from engine.reports.advice import advice
from engine.reports.captions import sampling_text, task_text
from engine.tables import TableSource
from gui.export.offscreen_tab import off_screen, session_of
from gui.export.painting import pdf_of, settle_layouts
from gui.plots import Legend, MapScene, Range, round_up
from gui.plots.interval_strip import draw_scale, draw_standing, scale_for
from gui.state import Session, Snapshot, Steps, run_now
from gui.views.compare.model_card import ModelCard
from gui.views.scenes import map_features, scene_of
from gui.widgets import RIGHT, Label, column, holding, muted_label, row, theme
from gui.widgets.labels import TOP

_A4 = QSize(794, 1123)
_PAGE = _A4 * 1.1  # the window's type is a little large for paper
_MARGIN, _PLOT_HEIGHTS, _MOST_LISTED = 52, (400, 620), 8


@dataclass(frozen=True, eq=False)
class _Findings:
    board: Board
    comparison: Comparison
    scene: MapScene
    maps: dict[str, Floats]
    advice: list[str]


class _Painted(QWidget):
    def __init__(self, draw: Callable[[QPainter, QRectF], None]) -> None:
        super().__init__()
        self._draw = draw

    def paintEvent(self, event: QPaintEvent) -> None:
        with theme.smooth_painter(self) as painter:
            self._draw(painter, QRectF(self.rect()))


def report(snapshot: Snapshot, lab: Lab) -> Steps:
    """Returns a PDF. It is meant for paper, so it is light whatever the theme."""
    session = session_of(snapshot)
    session.set_options({FOCUS: [], HIDE_VALIDATION: False, HIDE_TRUTH: False})  # its table tells all anyway
    findings = yield None, partial(_gather, lab, snapshot, map_features(session))
    with theme.wearing(theme.LIGHT):
        page = _page(findings, session)
        with off_screen(page):
            _fit(page)
            return run_now(pdf_of(page, _A4, f"{snapshot.experiment.source.title}: evidence report"))


def _gather(lab: Lab, snapshot: Snapshot, features: tuple[str, ...]) -> Iterator[_Findings | None]:
    experiment, position, ledger = snapshot.experiment, snapshot.position, snapshot.ledger
    lab.split(experiment).require_validation()
    comparison = yield from last_of(compare_with_pins(lab, experiment, position, ledger))
    board = yield from reported(weigh(lab, experiment, ledger, position), lambda _: None)
    scene = scene_of(comparison.split, features, experiment.costs, frozenset())
    maps = {key: prediction_map(result.shown, scene.grid) for key, result in comparison.models.items()}
    sentences = yield from advice(lab, board)
    yield _Findings(board, comparison, scene, maps, sentences)


def _fit(page: QWidget) -> None:
    """Many candidates make a larger page, which is then printed smaller."""
    size = _PAGE
    while page.heightForWidth(size.width()) > size.height():
        size = size * 1.04
    page.setFixedSize(size)
    settle_layouts(page)


def _text(text: str, size: theme.TextSize = "small", colour: str = "", bold: bool = False) -> Label:
    return Label(text, size, colour=colour or theme.current().text, bold=bold, wrap=True)


def _heading(text: str) -> Label:
    label = Label(text.upper(), "tiny", colour=theme.current().muted, bold=True)
    label.setContentsMargins(0, 12, 0, 0)
    return label


def _page(findings: _Findings, session: Session) -> QWidget:
    look, board = theme.current(), findings.board
    source, verdict = board.experiment.source, board.verdict
    judged = "The verdict judges these fitted models on these cases, not the methods in general."
    in_short = _text("In short", "title", bold=True), _text(" ".join(findings.advice), "body")
    layout = column(
        _text("EVIDENCE REPORT", "tiny", look.muted, bold=True),
        _text(source.title, "figure", bold=True),
        holding(column(*in_short, spacing=4, margin=12), look.shade),
        _heading("The data"),
        _facts(board),
        _heading("Verdict"),
        _finding(verdict.headline, verdict.summary, " ".join(verdict.notes)),
        _heading("Candidates and their settings"),
        _ranking(board),
        _heading("What the live models predict, and how their scores developed"),
        (_plots(findings, session), 100),
        None,
        _text(f"{source.description} {judged} Ensemble Lab {__version__}.".strip(), "tiny", look.muted),
        spacing=6,
        margin=_MARGIN,
    )
    return holding(layout, look.card)


def _finding(headline: str, summary: str, notes: str) -> QLayout:
    parts = [_text(headline, "body", bold=True), _text(summary)]
    return column(*parts, *([_text(notes, colour=theme.current().muted)] if notes else []), spacing=2)


def _facts(board: Board) -> QLayout:
    split, metric, grid = board.split, board.metric, QGridLayout()
    test = "test" if board.seen.count else "sealed test"
    units = {"error": "the share of cases that are wrong", "log_loss": "in nats", "brier": "without units"}
    units |= {"cost": "for each case", "auc": "the share of pairs that are ranked rightly"}
    units |= {metric.name: "a measure of misfit"} if metric.code == DEVIANCE else {}
    source = board.experiment.source
    in_use = source.weighting.values() if isinstance(source, TableSource) else ()
    left_out = [name for name in split.ignored if name not in in_use]
    more = [f"{len(left_out) - _MOST_LISTED:,} more"] * (len(left_out) > _MOST_LISTED)
    dropped = "".join(f"; {count:,} {reason} dropped" for reason, count in split.why_dropped.items())
    facts = {
        "Task": f"{split.schema.task.capitalize()}: {task_text(split)}",
        "Sample size": f"{len(split.train):,} training, {len(split.validation):,} validation and "
        f"{len(split.test):,} {test} cases{dropped}",
        "Split": f"{split.method[:1].upper()}{split.method[1:]}; {sampling_text(board.experiment)}",
        "Metric": f"Validation {metric.label}, {units.get(metric.name, f'in the units of {split.schema.target}')}; "
        + metric.direction,
        "Left out": listed([*left_out[:_MOST_LISTED], *more]) if left_out else "",
        "Reading": " ".join(source.table.notes[:_MOST_LISTED]) if isinstance(source, TableSource) else "",
        "Not ranked": f"{counted(len(board.apart), 'pin')} on other data or splits" * bool(board.apart),
    }
    grid.setSpacing(3)
    grid.setColumnMinimumWidth(0, 90)
    grid.setColumnStretch(1, 1)
    for at, (name, text) in enumerate(fact for fact in facts.items() if fact[1]):
        grid.addWidget(muted_label(name), at, 0, TOP)
        grid.addWidget(_text(text), at, 1)
    return grid


def _ranking(board: Board) -> QLayout:
    grid, is_rate = QGridLayout(), board.metric.name == "error"
    scale = scale_for(board.verdict.standings)
    ticks = _Painted(partial(draw_scale, scale=scale, unit=100 if is_rate else 1))
    ticks.setFixedWidth(150)
    headings = ("training", "validation", "test", f"{'points ' * is_rate}behind (95%)")
    header: list[QWidget] = [muted_label(text) for text in ("", *headings)]
    for at, cells in enumerate([[*header, ticks], *(_cells(ranked, board, scale) for ranked in board.rows)]):
        for place, cell in enumerate(cells):
            if isinstance(cell, Label):
                cell.setAlignment(RIGHT)
            grid.addWidget(cell, at, place)
    grid.setHorizontalSpacing(16)
    grid.setVerticalSpacing(0)
    grid.setColumnStretch(0, 1)
    return grid


def _cells(ranked: BoardRow, board: Board, scale: Range) -> list[QWidget]:
    look, metric, standing = theme.current(), board.metric, ranked.standing
    colour = look.models[ranked.candidate.key]
    strip = QWidget()
    if standing:
        strip = _Painted(partial(draw_standing, standing=standing, scale=scale, colour=colour))
    title = _text(ranked.entry.title, "small", colour, bold=True)
    gap = distance(standing, metric) if standing and ranked is not board.rows[0] else "leader"
    test_score = math.nan if ranked.test_score is None else ranked.test_score
    texts = [*map(metric.show, (ranked.train_score, ranked.validation_score, test_score)), gap]
    numbers = [Label(text, "small", colour=look.text, bold=at == 1) for at, text in enumerate(texts)]
    names = column(title, _text(ranked.entry.settings, "tiny"), spacing=0, margin=(0, 3, 0, 3))
    return [holding(names), *numbers, strip]


def _plots(findings: _Findings, session: Session) -> QWidget:
    comparison, legend, cards = findings.comparison, Legend(), row()
    legend.set_scene(findings.scene)
    for key, result in comparison.models.items():
        card = ModelCard(key, result.fit.model.title, session)
        card.show_map(findings.scene, findings.maps[key], result, comparison.metric, is_secret=False)
        card.show_curves(comparison, result, round_up(comparison.scale_top()))
        cards.addWidget(card, 1)
    partial_note = "Maps show partial dependence: the other features are averaged over."
    note = Label(partial_note * findings.scene.grid.is_partial, "tiny", colour=theme.current().muted)
    plots = holding(column(row((legend, 1), note), (cards, 1), spacing=4))
    plots.setMinimumHeight(_PLOT_HEIGHTS[0])
    plots.setMaximumHeight(_PLOT_HEIGHTS[1])
    return plots
