from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from gui.plots.plot import Layer, Plot


def test_a_cached_layer_is_painted_whole_after_it_was_larger_than_its_plot(user, qtbot):
    """A layout can paint a plot while its layers still have another size."""
    plot, colours = Plot("plot", grid=False), ["#ff0000"]
    qtbot.addWidget(plot)
    layer = Layer(plot, lambda painter: painter.fillRect(layer.boundingRect(), QColor(colours[-1])), 0, True)
    plot.resize(200, 200)
    plot.show()
    user.settle()
    layer.cover(QRectF(0, 0, 900, 900), 8)
    plot.viewport().grab()
    colours.append("#0000ff")
    plot.resize(300, 300)
    user.settle()
    assert plot.viewport().grab().toImage().pixelColor(100, 100).name() == "#0000ff"
