"""What must hold of everything that the window writes, on every page of every tab."""

import re
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QImage, QPainter, QPainterPath
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QStyleOptionGraphicsItem, QWidget

from engine.data.previews import named_source
from engine.display import options
from engine.experiment import Experiment
from gui.plots import Plot
from gui.plots.axis import PlotAxis
from gui.plots.chart_labels import MOST_LABELS, LabelsAlong, LabelsAt
from gui.plots.chart_parts import Baseline, Stroke
from gui.plots.line_chart import LineChart
from gui.widgets import theme

E_NOTATION = re.compile(r"\de(?!-15\.)[-+−]?\d")  # but for the sentence that names log loss's clip
MARKUP = re.compile(r"\\[a-z]{2,}|\$\S|[_^][{(]|\{\w*\}|\*\*|</?[a-z]+>|&[a-z]+;|\b[A-Za-z]_\d")


class Writing(NamedTuple):
    text: str
    box: QRectF
    is_on_axis: bool


class Recorder(QPainter):
    def __init__(self, device):
        super().__init__(device)
        self.found, self.line_starts = [], []

    def drawLine(self, *ends):
        if isinstance(ends[0], QLineF):  # as a label's leader is given
            self.line_starts.append(self.transform().map(ends[0].p1()))

    def drawText(self, place, *others):
        text, metrics = others[-1], QFontMetricsF(self.font())
        if isinstance(place, QPointF):
            box = metrics.tightBoundingRect(text).translated(place)
        else:
            box = self.boundingRect(QRectF(place), *others).adjusted(0, 3, 0, -3)  # without its leading
        self.found.append((text, self.transform().mapRect(box)))


def writings(plot, leaders=None):
    """Every text that a plot paints, with its box on the widget. `leaders` gathers where those start."""
    found, image = [], QImage(plot.size(), QImage.Format.Format_RGB32)
    for item in plot.scene().items():
        if item.isVisible():
            painter = Recorder(image)
            try:
                painter.setTransform(item.sceneTransform())
                item.paint(painter, QStyleOptionGraphicsItem(), None)
            finally:
                painter.end()
            room = item.sceneBoundingRect().intersected(QRectF(plot.rect())).adjusted(-1, -1, 1, 1)
            if leaders is not None:
                leaders += painter.line_starts
            for text, box in painter.found:
                if text.strip():
                    assert room.contains(box), f"{plot.accessibleName()} cuts off {text!r}"
                    found.append(Writing(text, box, isinstance(item, PlotAxis)))
    return found


def pages(user):
    """Shows each page in turn. Tabs, and the options that choose their pages, are found by themselves."""
    for tab in options.TAB.labels:
        user.session.set_option(options.TAB, tab)
        page_option, model_option = (options.OPTIONS.get(f"{tab}_{kind}") for kind in ("page", "model"))
        for model in model_option.labels if model_option else [None]:
            for page in page_option.labels if page_option else [None]:
                for option, value in ((model_option, model), (page_option, page)):
                    if option:
                        user.session.set_option(option, value)
                yield f"{tab} {model} {page}", user.settle()


def faults_of(plot):
    found = writings(plot)
    labels = [each.text for each in found if not each.is_on_axis]
    if isinstance(plot, LineChart) and plot.spec.strokes and len(labels) > MOST_LABELS:
        yield f"has the labels {labels}"
    for one, other in combinations(found, 2):
        if one.is_on_axis and other.is_on_axis and one.box.intersects(other.box):
            yield f"writes {one.text!r} over {other.text!r}"
    if isinstance(plot, LineChart) and isinstance(plot.spec.labels, LabelsAt | LabelsAlong):
        yield from (f"puts {label!r} by another line" for label in misplaced_labels(plot))
    hover = plot.describe(*plot.place(QPointF(0.9 * plot.area.width(), plot.area.height() / 2)))
    for text in [*(each.text for each in found), *hover]:
        if E_NOTATION.search(text) or MARKUP.search(text) or re.match(r"-\d", text):
            yield f"writes {text!r}"


def words_of(widget):
    shown = widget.text() if isinstance(widget, QLabel | QAbstractButton) else ""
    return f"{shown} {widget.accessibleDescription()}"


SMALL = {"train_size": 60, "validation_size": 100, "iterations": 20, "forest_size": 10}


@pytest.mark.parametrize(
    ("data", "settings", "size"),
    [
        ("moons", {}, (1366, 768)),
        ("blobs", {"learning_rate": 1, "metric": "log_loss"}, (1100, 660)),
        ("motor", {}, (1366, 768)),
        ("steps", {"learning_rate": 1, "noise": 0, "depth": 6}, (1366, 768)),  # the residuals vanish
    ],
)
def test_every_page_writes_few_labels_whole_ticks_and_no_markup(open_window, data, settings, size):
    user = open_window(Experiment(named_source(data)).changed(**SMALL, **settings))
    user.window.resize(*size)
    user.session.pin()
    user.session.set_option(options.TUNING_ROUNDS, 100)
    user.session.set_option(options.TUNING_TREES, 50)
    user.session.set_option(options.BIAS_VARIANCE_SAMPLES, 10)
    faults, seen = set(), set()
    for page, _ in pages(user):
        for widget in filter(QWidget.isVisible, user.window.findChildren(QWidget)):
            if isinstance(widget, Plot):
                seen.add(widget.accessibleName())
                faults |= {f"{widget.accessibleName()} {fault}" for fault in faults_of(widget)}
            elif MARKUP.search(words := words_of(widget)) or E_NOTATION.search(words):
                faults.add(f"{page.split()[0]}: {words}")
    assert len(seen) > 20
    assert not faults, "\n".join(sorted(faults))


@pytest.mark.parametrize("reach", [0.03, 0.7, 1.3, 2_600, 4e-9])
@pytest.mark.parametrize("height", [70, 150, 420, 900])
def test_ticks_keep_their_minus_signs_at_any_size(chart, reach, height):
    plot = chart
    plot.resize(200, height)
    for name in ("y", ""):
        plot.set_axes("x", name)
        plot.set_ranges((-reach, reach), (-reach, reach / 3))
        QApplication.processEvents()
        assert any(each.text.startswith("−") for each in writings(plot))
        assert not list(faults_of(plot))


def misplaced_labels(chart):
    """Labels that lie nearer to another line than to their own, with no leader to put that right."""
    lines, leaders = {}, []
    found = writings(chart, leaders)
    for part in (*chart.spec.backdrop, *chart.spec.parts):
        is_shown = isinstance(part, Baseline) and any(each.text.startswith(part.label) for each in found)
        if is_shown or (isinstance(part, Stroke) and len(part.x)):
            x, y = (
                (part.x, part.y) if isinstance(part, Stroke) else (np.array(chart.spec.x.range), [part.y] * 2)
            )
            across, down = chart.to_pixels(x, np.array(y))
            along = np.linspace(across[0], across[-1], 400)
            lines[part.label.partition(":")[0]] = along, np.maximum(np.interp(along, across, down), 0)
    for text, box, _ in found:
        if text in lines and not any(box.adjusted(-3, -5, 3, 5).contains(start) for start in leaders):
            box = box.translated(-chart.box.scenePos())
            gaps = {
                name: np.hypot(x - x.clip(box.left(), box.right()), y - y.clip(box.top(), box.bottom())).min()
                for name, (x, y) in lines.items()
            }
            if min(gaps, key=gaps.get) != text or gaps[text] > 12:
                yield text


def test_labels_sit_on_their_lines_and_a_vanished_score_reads_as_zero(open_window):
    settings = {"learning_rate": 1, "iterations": 500, "noise": 0.15, "forest_size": 50}
    user = open_window(Experiment(named_source("friedman")).changed(**settings))
    user.click("Log rounds")
    card = user.view.cards["gradient_boosting"]
    assert card.caption.text().endswith("≈ 0 training")
    user.session.pin("gradient_boosting")
    for rate in (1, 0.3, 0.05):
        user.session.change(learning_rate=rate)
        user.settle()
        for chart in (card.curves, user.view.cards["random_forest"].curves, user.view.loss.plot):
            assert not list(misplaced_labels(chart))

    def labels():
        return {each.text for each in writings(card.curves) if not each.is_on_axis}

    at_rest = labels()
    assert len(at_rest) == MOST_LABELS
    assert at_rest > {"validation", "training", "pin 1"}
    user.hover(card.curves, 3, 1)
    assert labels() >= at_rest | {"single tree", "constant", "noise level"}


@pytest.mark.parametrize("is_bold", [False, True])
def test_nu_and_gamma_look_like_no_other_letter(user, is_bold):
    font = theme.current().font(bold=is_bold)
    font.setPixelSize(40)

    def ink(letter):
        path = QPainterPath()
        path.addText(0, 0, font, letter)
        path.translate(-path.boundingRect().center().x(), 0)
        return np.array([path.contains(QPointF(x, y)) for x in range(-16, 17) for y in range(-26, 14)])

    for one, other in ("νγ", "νv", "νy", "γy", "γv"):
        first, second = ink(one), ink(other)
        assert (first & second).sum() < 0.55 * (first | second).sum(), one + other


def test_the_lessons_and_the_manual_hold_no_latex():
    root, latex = Path(__file__).parents[2], re.compile(r"\\[a-z]{3,}|\$\$|\$[^$\s]+\$|[_^]\{|\^\(")
    files = [*root.glob("resources/lessons/**/*.toml"), *root.glob("docs/*.md"), root / "README.md"]
    texts = {file.name: re.sub(r"`+[^`]*`+", "", file.read_text(encoding="utf-8")) for file in files}
    assert {name: latex.findall(text) for name, text in texts.items() if latex.search(text)} == {}
