import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage, QPainter

from gui.plots.colours import as_image, ramp
from gui.plots.marks import polygon
from gui.plots.points import draw_points


def test_a_band_with_no_points_yet_is_an_empty_outline():
    assert polygon(np.empty(0), np.empty(0)).isEmpty()


def test_an_image_has_its_first_row_at_the_bottom():
    image = as_image(np.array([[0, 1, 1], [2, 2, 0]], np.uint8), ramp(("#ff0000", "#00ff00", "#0000ff"), 3))
    colours = [[image.pixelColor(x, y).name() for x in range(3)] for y in range(2)]
    assert colours == [["#0000ff", "#0000ff", "#ff0000"], ["#ff0000", "#00ff00", "#00ff00"]]


@pytest.mark.parametrize("ratio", [1, 1.5, 2])
def test_points_keep_their_place_size_and_look_on_dense_screens(open_window, ratio):
    open_window()
    image = QImage(round(100 * ratio), round(40 * ratio), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(QColor("white"))
    looks = [("o", "#ff0000", "#ff0000"), ("o", "#0000ff", "#0000ff")]
    with QPainter(image) as painter:
        x, sizes = np.array([70.0, 20, np.nan]), np.array([20.0, 8, 8])
        draw_points(painter, x, np.full(3, 20.0), np.array([1, 0, 0]), looks, sizes)
    for colour, centre, size in (("#0000ff", 70, 20), ("#ff0000", 20, 8)):
        row, near = round(20 * ratio), range(round((centre - 15) * ratio), round((centre + 15) * ratio))
        inked = [x for x in near if image.pixelColor(x, row).green() < 128]
        assert image.pixelColor(round(centre * ratio), row).name() == colour
        assert (np.mean(inked) + 0.5) / ratio == pytest.approx(centre, abs=0.6)
        assert len(inked) / ratio == pytest.approx(size, abs=1.5)
