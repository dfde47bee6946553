"""The row of editing tools. It is one button until it is wanted."""

from functools import partial

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPixmap, QShowEvent
from PySide6.QtWidgets import QWidget

from engine.data.drawing import Drawing
from engine.data.editing import unedited
from engine.data.ranges import value_range
from engine.data.source import Split
from engine.display import options
from gui.controls.editing import tools
from gui.controls.slider import ShareSlider
from gui.plots import short_number
from gui.plots.colours import value_colour
from gui.plots.points import draw_symbol
from gui.state import Session
from gui.widgets import Chip, Label, Picker, holding, literal, row, set_tip, theme

_MOST_CHIPS, _LONGEST_NAME = 3, 8  # more classes, or longer names, go in a drop-down
_INVITATION = "Add, move, erase and relabel training points on the maps, and watch the models follow."


def _swatch(symbol: str, colour: str) -> QPixmap:
    side = theme.current().pixels(12)
    picture = QPixmap(2 * side, 2 * side)
    picture.setDevicePixelRatio(2)
    picture.fill(QColor(Qt.GlobalColor.transparent))
    with theme.smooth_painter(picture) as painter:
        draw_symbol(painter, QPointF(side, side) / 2, symbol, 0.8 * side, colour, theme.current().card)
    return picture


def _class_icon(index: int) -> QIcon:
    return QIcon(_swatch(theme.class_symbol(index), theme.current().class_colour(index)))


class _Palette(QWidget):
    """Chooses the class or the value that new and relabelled points get."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        look = theme.current()
        self._session = session
        self._names: list[str] = []
        choose, tip = partial(session.set_option, options.EDIT_CLASS), "The class to draw with."
        self.chips = [Chip(f"Class {at + 1}", partial(choose, at), tip) for at in range(_MOST_CHIPS)]
        for at, chip in enumerate(self.chips):
            chip.setIcon(_class_icon(at))
        self.picker = Picker("Class to draw with", on_pick=choose, small=True)
        self.picker.setMaximumSize(look.pixels(130), look.pixels(21))
        self.slider = ShareSlider("Value to draw with", session, options.EDIT_VALUE, steps=100)
        self.slider.setFixedWidth(look.pixels(90))
        set_tip(self.slider, "The value that new and relabelled points get.")
        self._dot, self.value = Label(), Label("", "small")
        self.value.setMinimumWidth(look.pixels(34))
        self._number = holding(row(self.slider, self._dot, self.value, spacing=3))
        self.setLayout(row(*self.chips, self.picker, self._number, spacing=3))

    def follow(self, split: Split) -> None:
        names, chosen = split.schema.class_names, tools.chosen_class(self._session)
        is_brief = len(names) <= _MOST_CHIPS and all(len(name) <= _LONGEST_NAME for name in names)
        if names != self._names:
            self._name_classes(names)
        for at, chip in enumerate(self.chips):
            chip.setVisible(is_brief and at < len(names))
            chip.setChecked(at == chosen)
        self.picker.setVisible(not is_brief)
        self.picker.choose(chosen)
        self._number.setVisible(not names)
        if not names:
            self._show_value(*value_range(split, is_curve=False))

    def _name_classes(self, names: list[str]) -> None:
        self._names = names
        self.picker.offer(dict(enumerate(names)), 0)
        for at in range(len(names)):
            self.picker.setItemIcon(at, _class_icon(at))
        for chip, name in zip(self.chips, names, strict=False):
            chip.setText(literal(name))
            chip.setAccessibleName(f"Class {name}")

    def _show_value(self, low: float, high: float) -> None:
        share = self._session.option(options.EDIT_VALUE)
        self.slider.show_share(share)
        self._dot.setPixmap(_swatch("o", value_colour(share).name()))
        self.value.setText(short_number(low + share * (high - low), 3))


class RevertButton(Chip):
    """One click back to the unedited data, or to a blank canvas. It is hidden while there is nothing to take back."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(name, lambda: session.set_source(unedited(session.experiment.source)))
        self._session = session
        self.hide()
        session.experiment_changed.connect(self.follow)

    def follow(self) -> None:
        source = self._session.experiment.source
        is_canvas = isinstance(source, Drawing) and source.holds_out
        self.setText("Clear canvas" if is_canvas else "Remove edits")
        back = "Go back to the unedited data, and its size and noise controls."
        set_tip(self, f"{'Remove every point.' if is_canvas else back} Undo brings your points back.")
        self.setVisible(
            isinstance(source, Drawing) and (len(source) > 0 if is_canvas else source.origin is not None)
        )


class EditBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        set_open = partial(session.set_option, options.EDIT_OPEN)
        self.toggle = Chip("Edit points", lambda: set_open(not tools.is_editing(session)))
        self.tools = {
            name: Chip(label, partial(session.set_option, options.EDIT_TOOL, name), tools.TIPS[name])
            for name, label in options.EDIT_TOOL.labels.items()
        }
        self.outcomes, self.revert = _Palette(session), RevertButton(session, "Remove edits")
        chips = row(*self.tools.values(), spacing=3)
        self._tray = holding(row(chips, self.outcomes, self.revert, spacing=12))
        self._tray.hide()
        self.setLayout(row(self.toggle, self._tray, spacing=12))
        session.changed.connect(self._follow)
        session.split_changed.connect(self._follow)

    def minimumSizeHint(self) -> QSize:
        """Opening the tools must never widen the window."""
        return QSize(self.toggle.sizeHint().width(), self.toggle.height())

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        session = self._session
        if not self.isVisible():
            return
        reason, is_open = tools.why_locked(session), tools.is_editing(session)
        self.toggle.setEnabled(not reason)
        self.toggle.setChecked(is_open)
        set_tip(self.toggle, reason or ("Put the tools away. Your edits stay." if is_open else _INVITATION))
        if is_open:
            self._follow_tools(session.option(options.EDIT_TOOL))
        self._tray.setVisible(is_open)

    def _follow_tools(self, tool: str) -> None:
        session, source = self._session, self._session.experiment.source
        for name, chip in self.tools.items():
            chip.setChecked(name == tool)
        self.revert.follow()
        # Over one feature, the pointer's height already says what a new point's outcome is.
        is_used = source.feature_count == 2 or (source.class_count > 0 and tool == "relabel")
        self.outcomes.setVisible(is_used and session.split is not None)
        if is_used and session.split is not None:
            self.outcomes.follow(session.split)
