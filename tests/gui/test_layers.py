"""The layers over the maps, their colour bar and their scales."""

import numpy as np
import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QColor

from engine.data.previews import named_source
from engine.display import options
from engine.display.layers import LAYERS
from engine.experiment import Experiment
from gui.export.painting import pdf_of, svg_of
from gui.plots.map_plot import MapPlot
from gui.plots.size_map import SizeMap
from gui.state import run_now
from gui.widgets import figure_around, theme

DECISION, TRUE, FLIPPED, VALIDATION, BAND = (layer.title for layer in LAYERS)


@pytest.fixture
def on(open_window):
    def on(data, tab="compare", **settings):
        return open_window(
            Experiment(named_source(data)).changed(iterations=20, forest_size=10, **settings), tab
        )

    return on


def tick(user, title):
    user.click("Layers")
    user.find(title).click()
    user.find("Layers").popup.close()
    return user.settle()


def maps(user, kind=MapPlot):
    return [plot for plot in user.view.findChildren(kind) if plot.isVisible()]


@pytest.mark.parametrize("data", ["moons", "blobs", "ten_points"])
def test_the_decision_boundary_lies_where_the_predicted_class_changes(on, data):
    user = on(data)
    card = user.view.cards["adaboost"]
    assert card.map.boundary is None
    fit, grid = tick(user, DECISION).frame.fits["adaboost"], card.map.scene_shown.grid
    classes = fit.predict(grid.columns.T).reshape(grid.shape)
    changes = [(classes[:, 1:] != classes[:, :-1]).sum(), (classes[1:] != classes[:-1]).sum()]
    edges = card.map.boundary
    assert (edges[:, 2:] - edges[:, :2]).sum(axis=0)[::-1] * grid.shape == pytest.approx(changes)
    assert sum(changes)
    user.session.set_option(options.TAB, "rounds")
    user.settle()
    user.session.set_position(None)
    before, step, after = user.settle().pictures.maps
    assert np.array_equal(after.boundary, edges)
    assert before.boundary is not None
    assert step.boundary is None


@pytest.mark.parametrize(
    ("data", "title"),
    [
        *(("moons", title) for title in (DECISION, TRUE, FLIPPED, VALIDATION)),
        ("wave", TRUE),
        ("wave", FLIPPED),
    ],
)
def test_a_layer_shows_on_the_map_and_in_its_key_and_its_exports(on, data, title):
    user = on(data, outliers=0.05)
    plot, size = user.view.cards["random_forest"].map, QSize(400, 300)

    def pictures():
        drawn = run_now(svg_of(plot, size, "", "")), len(run_now(pdf_of(plot, size, "")))
        return plot.grab().toImage(), figure_around(plot).legend.grab().toImage(), *drawn

    plain = pictures()
    tick(user, title)
    assert all(one != other for one, other in zip(plain, pictures(), strict=True))
    tick(user, title)
    assert pictures()[:2] == plain[:2]


@pytest.mark.parametrize(
    ("data", "reasons"),
    [
        ("moons", {}),
        ("noise", {TRUE: "coin flip"}),
        ("spheres", {TRUE: "10 features"}),
        ("wave", {DECISION: "is a number", FLIPPED: "Raise Outliers"}),
        ("surface", {DECISION: "is a number", TRUE: "a surface", FLIPPED: "Raise Outliers"}),
        ("penguins", {TRUE: "simulated", FLIPPED: "simulated"}),
        ("ten_points", {TRUE: "simulated", FLIPPED: "simulated", VALIDATION: "by hand"}),
    ],
)
def test_a_layer_that_does_not_apply_is_disabled_and_says_why(on, data, reasons):
    user, reasons = on(data), reasons | ({} if data == "wave" else {BAND: "over one feature"})
    for layer in LAYERS:
        user.session.set_option(layer.option, True)  # as a file or a lesson may
    user.click("Layers")
    button = user.find("Layers")
    for layer in LAYERS:
        assert button.boxes[layer.option].isEnabled() == (layer.title not in reasons)
        assert reasons.get(layer.title, layer.help) in button.notes[layer.option].text()
    button.popup.close()


def test_hovering_a_flipped_case_says_so(on):
    user = on("xor", train_size=40)
    plot = tick(user, FLIPPED).cards["adaboost"].map
    points = plot.scene_shown.train
    is_wrong = (points.x * points.y > 0) != points.outcome
    assert is_wrong.any()
    assert ["flipped label" in plot.describe(x, y) for x, y in zip(points.x, points.y, strict=True)] == list(
        is_wrong
    )


@pytest.mark.parametrize(
    ("data", "tab", "is_equal"),
    [
        ("moons", "compare", True),
        ("spiral", "rounds", True),
        ("circles", "bias_variance", True),
        ("blank_two_classes", "compare", True),
        ("claims", "compare", False),
        ("penguins", "compare", False),
    ],
)
def test_axes_in_one_unit_share_a_scale_at_any_size(on, data, tab, is_equal):
    user = on(data, tab)
    for size in ((1700, 700), (1150, 950), (1366, 768)):
        user.window.resize(*size)
        user.settle()
        plots = maps(user) + maps(user, SizeMap)
        assert plots
        for plot in plots:
            (left, right), (bottom, top) = plot.ranges
            wanted = plot.area.width() * (top - bottom) / (right - left)
            assert (abs(plot.area.height() - wanted) <= 1) == is_equal
            assert plot.rect().contains(plot.widget_point(right, bottom).toPoint())


def test_a_click_and_a_hover_land_on_the_place_under_the_pointer(on):
    user = on("blank_two_classes")
    user.window.resize(1150, 950)
    plot, places = user.settle().cards["adaboost"].map, []
    user.session.set_option(options.EDIT_OPEN, True)
    user.settle()
    plot.hovered.connect(lambda *place: places.append(place))
    user.drag(plot, (2, 9))
    pixel = 10 / plot.area.width()
    assert user.session.experiment.source.columns[:, 0] == pytest.approx([2, 9], abs=pixel)
    user.hover(plot, 7, 1)
    assert places[-1] == pytest.approx((7, 1), abs=pixel)


@pytest.mark.parametrize("data", ["moons", "blobs"])
def test_the_colour_bar_runs_to_each_classs_colour_on_the_map(on, data):
    view = on(data).view
    image, count = view.legend.grab().toImage(), view.session.experiment.source.class_count
    pixels = [image.pixelColor(x, y).getRgb()[:3] for x in range(90, 400) for y in range(image.height())]
    for index in range(count):
        card, colour = (
            QColor(name).getRgb()[:3] for name in (theme.current().card, theme.current().classes[index])
        )
        for sureness in (0.25, 0.48):
            shade = np.add(card, sureness * np.subtract(colour, card))
            assert (np.abs(pixels - shade).max(axis=1) < 4).sum() >= 3
