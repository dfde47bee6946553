from PySide6.QtWidgets import QWidget

from engine.display import options
from engine.display.maps import BACKGROUND_ROWS, Grid
from gui.state import Session
from gui.widgets import Picker, leave_out, muted_label, row, set_tip, theme

_TIP = (
    "Each map shows the model's prediction as these two features vary, averaged over the other features "
    f"of up to {BACKGROUND_ROWS} training cases. So a point's own prediction may differ."
)


class FeaturePickers(QWidget):
    """Says what a wide table's maps show, and picks their features. Hidden for other data."""

    def __init__(
        self, session: Session, lead: str = "Partial dependence on", maps: str = "maps", tip: str = _TIP
    ) -> None:
        super().__init__()
        self._session = session
        self._grid: Grid | None = None
        self._pickers = [Picker(f"Feature {way} the {maps}", small=True) for way in ("across", "up")]
        for at, picker in enumerate(self._pickers):
            picker.setMaximumWidth(theme.current().pixels(150))
            picker.picked.connect(lambda name, at=at: self._pick(at, name))
        across, up = self._pickers
        joint = muted_label("and")
        lead = lead.removesuffix(" on") if theme.current().is_brief else lead  # the axes name the features
        self.setLayout(row(muted_label(lead), across, joint, up, spacing=5))
        leave_out(across, joint, up)
        set_tip(self, tip)
        self.hide()

    def set_grid(self, grid: Grid) -> None:
        if grid is not self._grid:
            self._grid = grid
            self.setVisible(grid.is_partial)
            for picker, axis in zip(self._pickers, grid.axes, strict=False):
                picker.offer_names(grid.train.schema.feature_names, axis.feature.name)

    def _pick(self, at: int, name: str) -> None:
        """Picking the other axis's feature swaps the two."""
        assert self._grid is not None
        names = [axis.feature.name for axis in self._grid.axes]
        names = names[::-1] if name == names[1 - at] else [*names[:at], name, *names[at + 1 :]]
        self._session.set_option(options.MAP_FEATURES, names)
