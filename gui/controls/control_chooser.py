"""Which controls the panel shows: the "controls" option, and the tick boxes that edit it."""

from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from engine.display.options import CONTROLS
from engine.settings import DATA, SETTINGS, Number, Redraw, Setting
from gui.state import Session, call_now_and_on
from gui.widgets import GAP, Button, column, muted_label, row

DATA_PICKER = "data"  # the thumbnails, and a table's target


def sections() -> dict[str, list[Setting]]:
    """The settings under each heading: those always in sight, those under "More", and then the buttons."""
    placed = [setting for setting in SETTINGS.values() if setting.section]
    found: dict[str, list[Setting]] = {setting.section: [] for setting in placed}
    for setting in sorted(placed, key=lambda each: (isinstance(each, Redraw), each.is_folded)):
        found[setting.section].append(setting)
    return found


def names_in(section: str) -> list[str]:
    return [DATA_PICKER] * (section == DATA) + [setting.name for setting in sections()[section]]


MAIN_SLIDERS = tuple(
    setting.name
    for setting in SETTINGS.values()
    if isinstance(setting, Number) and not setting.is_folded and setting.section not in ("", DATA)
)


def chosen_controls(session: Session) -> list[str] | None:
    """None if no choice has been made."""
    chosen = session.option(CONTROLS)
    return None if chosen is None else [name for name in (DATA_PICKER, *SETTINGS) if name in chosen]


class ControlChooser(QWidget):
    """With every box ticked, there is no choice: the option is None."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.boxes = {name: self._box(name) for section in sections() for name in names_in(section)}
        presets = row(
            Button("All", lambda: session.set_option(CONTROLS, None)),
            Button("Five main sliders", lambda: session.set_option(CONTROLS, list(MAIN_SLIDERS))),
            Button("None", lambda: session.set_option(CONTROLS, [])),
            None,
        )
        self.setLayout(column(row(*map(self._section, sections()), spacing=3 * GAP), presets))
        self.setAccessibleName("Controls to show")
        call_now_and_on(self._follow, session.option_changed)

    def _box(self, name: str) -> QCheckBox:
        setting = SETTINGS.get(name)
        label = setting.button if isinstance(setting, Redraw) else setting.label if setting else "Data sets"
        box = QCheckBox(label)
        box.setAccessibleName(f"Show {label}")
        box.clicked.connect(self._report)
        return box

    def _section(self, title: str) -> QLayout:
        heading = muted_label(title.upper(), bold=True)
        return column(heading, *(self.boxes[name] for name in names_in(title)), None, spacing=4)

    def _follow(self) -> None:
        chosen = chosen_controls(self._session)
        for name, box in self.boxes.items():
            box.setChecked(chosen is None or name in chosen)

    def _report(self) -> None:
        ticked = [name for name, box in self.boxes.items() if box.isChecked()]
        self._session.set_option(CONTROLS, None if len(ticked) == len(self.boxes) else ticked)
