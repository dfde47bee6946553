from PySide6.QtWidgets import QWidget

from engine.display import options
from engine.display.maps import BACKGROUND_ROWS, Grid
from gui.state.session import Session
from gui.widgets import theme
from gui.widgets.buttons import Picker
from gui.widgets.labels import Label, set_tip
from gui.widgets.layouts import row


class FeaturePickers(QWidget):
    """Says that a wide table's maps are partial dependence, and picks their features. Hidden for other data."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        look = theme.current()
        self._session = session
        self._grid: Grid | None = None
        self.across, self.up = Picker("Feature across the maps"), Picker("Feature up the maps")
        for at, picker in enumerate((self.across, self.up)):
            picker.setFont(look.font("small"))
            picker.setMaximumWidth(look.pixels(150))
            picker.picked.connect(lambda name, at=at: self._pick(at, name))
        first, second = (Label(text, "small", colour=look.muted) for text in ("Partial dependence on", "and"))
        self.setLayout(row(first, self.across, second, self.up, spacing=5))
        set_tip(
            self,
            "Each map shows the model's prediction as these two features vary, averaged over the other features "
            f"of up to {BACKGROUND_ROWS} training cases. So a point's own prediction may differ.",
        )
        self.hide()

    def set_grid(self, grid: Grid) -> None:
        if grid is not self._grid:
            self._grid = grid
            self.setVisible(grid.is_partial)
            names = {name: name for name in grid.train.schema.feature_names}
            for picker, axis in zip((self.across, self.up), grid.axes, strict=False):
                picker.offer(names, axis.feature.name)

    def _pick(self, at: int, name: str) -> None:
        """Picking the other axis's feature swaps the two."""
        assert self._grid is not None
        names = [axis.feature.name for axis in self._grid.axes]
        self._session.set_option(
            options.MAP_FEATURES,
            names[::-1] if name == names[1 - at] else [*names[:at], name, *names[at + 1 :]],
        )
