"""A chart with a row for each feature or level, as many as there is room for."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetricsF, QResizeEvent

from gui.plots import ChartAxis, LineChart
from gui.widgets import theme

_FEWEST_ROWS = 4


class FeatureRows(LineChart):
    """It is arranged again for each new size, its first included."""

    row_pixels, name_pixels = 25, 130

    @property
    def room(self) -> int:
        look = theme.current()
        return max(1, (self.height() - look.pixels(44)) // look.pixels(self.row_pixels))

    def arrange(self) -> None:
        raise NotImplementedError

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self.arrange()

    def rows_axis(self, names: Sequence[str], holds_width: bool = False) -> ChartAxis:
        """Row k, from the top, lies at the height −k."""
        look = theme.current()
        metrics = QFontMetricsF(look.font("small"))
        width = min(look.pixels(self.name_pixels), self.width() / 3)
        short = (metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, width) for name in names)
        ticks = [(-at, name) for at, name in enumerate(short)]
        if holds_width:  # a blank as wide as any name can be, so that new names move nothing
            ticks.append((0, " " * int(width / metrics.horizontalAdvance(" ") + 1)))
        return ChartAxis("", (0.5 - max(len(names), min(self.room, _FEWEST_ROWS)), 0.5), lambda *_: [*ticks])
