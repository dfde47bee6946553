"""Which controls the panel shows: the "controls" option, and the tick boxes that edit it."""

from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from engine.experiment import SETTINGS
from gui.state.session import Session
from gui.widgets import theme
from gui.widgets.buttons import Button
from gui.widgets.labels import Label
from gui.widgets.layouts import column, row
from gui.widgets.theme import GAP

DATA = "data"  # the thumbnails, and a table's target
# Each section's sliders and pickers: those always in sight, and those under "More".
SECTIONS = {
    "Data": (("train_size", "noise"), ("validation_size", "outliers")),
    "Boosting": (
        ("learning_rate", "iterations", "depth"),
        ("loss", "subsample", "min_leaf", "start", "learner"),
    ),
    "Random forest": (("forest_size", "forest_depth"), ("features_per_split", "forest_min_leaf", "voting")),
}
MAIN_SLIDERS = (*SECTIONS["Boosting"][0], *SECTIONS["Random forest"][0])
REDRAW_LABELS = {
    "train_draw": "New sample",
    "validation_draw": "New validation sample",
    "model_draw": "New random draws",
}
_REDRAWS_IN = {"Data": ("train_draw", "validation_draw"), "Random forest": ("model_draw",)}


def names_in(section: str) -> list[str]:
    main, more = SECTIONS[section]
    return [DATA] * (section == "Data") + [*main, *more, *_REDRAWS_IN.get(section, ())]


CONTROLS = tuple(name for section in SECTIONS for name in names_in(section))


def chosen_controls(session: Session) -> list[str] | None:
    """None if no choice has been made."""
    chosen = session.options.get("controls")
    return [name for name in CONTROLS if name in chosen] if isinstance(chosen, list) else None


class ControlChooser(QWidget):
    """With every box ticked, there is no choice: the option is None."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.boxes = {name: self._box(name) for name in CONTROLS}
        presets = row(
            Button("All", lambda: session.set_option("controls", None)),
            Button("Five main sliders", lambda: session.set_option("controls", list(MAIN_SLIDERS))),
            Button("None", lambda: session.set_option("controls", [])),
            None,
        )
        self.setLayout(column(row(*map(self._section, SECTIONS), spacing=3 * GAP), presets))
        self.setAccessibleName("Controls to show")
        session.option_changed.connect(self._follow)
        self._follow()

    def _box(self, name: str) -> QCheckBox:
        label = "Data sets" if name == DATA else REDRAW_LABELS.get(name) or SETTINGS[name].label
        box = QCheckBox(label)
        box.setAccessibleName(f"Show {label}")
        box.clicked.connect(self._report)
        return box

    def _section(self, title: str) -> QLayout:
        heading = Label(title.upper(), "small", colour=theme.current().muted, bold=True)
        return column(heading, *(self.boxes[name] for name in names_in(title)), None, spacing=4)

    def _follow(self) -> None:
        chosen = chosen_controls(self._session)
        for name, box in self.boxes.items():
            box.setChecked(chosen is None or name in chosen)

    def _report(self) -> None:
        ticked = [name for name, box in self.boxes.items() if box.isChecked()]
        self._session.set_option("controls", None if len(ticked) == len(CONTROLS) else ticked)
