"""A control for each kind of setting, derived from the setting's declaration."""

from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QAbstractSlider, QCheckBox, QWidget

from engine.common.errors import InputError
from engine.settings import NO_LIMIT, Choice, Number, Redraw, Setting, Switch
from gui.controls.slider import Slider
from gui.state import Session
from gui.widgets import RIGHT, Button, Label, Picker, column, introduce, row, set_tip, theme
from gui.widgets.labels import ValueField

_LOG_STEPS, _ALL = 300, "all"
_LEAST_ABOVE_ZERO = 0.01  # a log scale never reaches 0, so one that starts there jumps to this


class SliderStops:
    """The values that a slider stops at, one for each of its positions."""

    def __init__(self, setting: Number, high: float | None = None) -> None:
        low, high = setting.low, high or setting.slider_high or setting.high
        self.values: list[float | None]
        if setting.logarithmic and high > 40 * low:
            least = low or _LEAST_ABOVE_ZERO
            exact = (least * (high / least) ** (step / _LOG_STEPS) for step in range(1, _LOG_STEPS))
            self.values = [low, *(_rounded(min(value, high), setting.whole) for value in exact), high]
        elif setting.whole:
            self.values = list(range(int(low), int(high) + 1))
        else:
            hundredths = (step / 100 for step in range(round(100 * low), round(100 * high) + 1))
            self.values = [low, *(value for value in hundredths if low < value < high), high]
        self.first = int(low) if setting.whole and len(self.values) == high - low + 1 else 0
        if setting.none_means == NO_LIMIT:
            self.values.append(None)
        elif setting.none_means == _ALL:
            self.values = [None if value == high else value for value in self.values]
        self._high = high

    def value(self, position: int) -> float | None:
        return self.values[position - self.first]

    def position(self, value: float | None) -> int:
        if value in self.values:
            return self.first + self.values.index(value)
        gaps = [abs((self._high if stop is None else stop) - (value or 0)) for stop in self.values]
        return self.first + gaps.index(min(gaps))


def _rounded(value: float, whole: bool) -> float:
    return round(float(f"{value:.2g}")) if whole else float(f"{value:.2g}")


class SettingControl(QWidget):
    def __init__(self, setting: Setting, session: Session) -> None:
        super().__init__()
        self.name, self._help, self._session = setting.name, setting.help, session
        self._unused_because: str | None = None
        # When presenting, no heading says whose setting it is.
        short_label = "" if theme.current().is_presenting else setting.short_label
        self._usual_label = short_label or setting.label
        self.label = Label(self._usual_label)
        self.set_unused("")

    def set_unused(self, reason: str) -> None:
        """Disable the control and say why, or with no reason enable it."""
        if reason != self._unused_because:
            self._unused_because = reason
            self.setEnabled(not reason)
            set_tip(self, reason or self._help)

    def follow(self, in_effect: Any) -> None:
        """Show the session's value. `in_effect` is what the data makes of it, if that is known."""
        raise NotImplementedError

    def _change(self, value: object) -> None:
        self._session.change(**{self.name: value})


class NumberControl(SettingControl):
    """A slider, with its value beside it in a field that can be typed in."""

    def __init__(self, setting: Number, session: Session) -> None:
        super().__init__(setting, session)
        look = theme.current()
        self._setting = setting
        self._high: float | None = None
        self._shown = ""
        self.slider, self.field = Slider(setting.label), ValueField(setting.label, 84, align=RIGHT)
        has_words = look.is_presenting and setting.none_means == NO_LIMIT
        self.field.setMinimumWidth(look.pixels(56 if has_words else 36))  # a long label may take the rest
        self._symbol = Label(setting.symbol, colour=look.muted)
        heading = row(self.label, self._symbol, None, self.field, spacing=6)
        self.setLayout(column(heading, self.slider, spacing=0))
        self._use_stops(SliderStops(setting))

        self.slider.valueChanged.connect(self._slide)
        self.slider.actionTriggered.connect(self._step_to_another_value)
        self.slider.sliderPressed.connect(session.begin_drag)
        self.slider.sliderReleased.connect(session.end_drag)
        self.field.editingFinished.connect(self._accept_typing)
        self.field.returnPressed.connect(self.field.clearFocus)

    def name_model(self, label: str = "", colour: str = "") -> None:
        """Say which model it moves, in that model's colour. With no label, it takes its usual look again."""
        look, text = theme.current(), label or self._usual_label
        if text != self.label.text():
            self.label.setText(text)
            self.label.setStyleSheet(f"QLabel:enabled {{ color: {colour or look.text}; }}")
            self._symbol.setHidden(bool(label))
            self.slider.colour = colour or look.accent
            self.slider.update()

    def follow(self, in_effect: float | None) -> None:
        value = getattr(self._session.experiment, self.name)
        high = self._session.experiment.source.feature_count if self._setting.counts_features else None
        shown = self._setting.show(value)
        if self._unused_because:
            value, shown = in_effect or value, self._setting.show(in_effect) if in_effect else "–"
        elif value is None and in_effect:
            value, shown = in_effect, f"{shown} ({in_effect:,})"
        if (shown, high) == (self._shown, self._high):
            return
        with QSignalBlocker(self.slider):
            if high != self._high:
                self._use_stops(SliderStops(self._setting, high))
            if self._stops.value(self.slider.value()) != value:
                self.slider.setValue(self._stops.position(value))
        self._shown, self._high = shown, high
        self.field.setText(shown)

    def _use_stops(self, stops: SliderStops) -> None:
        self._stops = stops
        self.slider.setRange(stops.first, stops.first + len(stops.values) - 1)
        self.slider.setPageStep(max(1, len(stops.values) // 10))

    def _slide(self, position: int) -> None:
        self._change(self._stops.value(position))

    def _step_to_another_value(self, action: int) -> None:
        """Neighbouring positions can round to one value; an arrow key skips them."""
        steps = QAbstractSlider.SliderAction
        direction = {steps.SliderSingleStepAdd.value: 1, steps.SliderSingleStepSub.value: -1}.get(action, 0)
        position, before = self.slider.sliderPosition(), self._stops.value(self.slider.value())
        while direction and self.slider.minimum() < position < self.slider.maximum():
            if self._stops.value(position) != before:
                break
            position += direction
        self.slider.setSliderPosition(position)

    def _accept_typing(self) -> None:
        typed = self.field.text()
        self.field.setText(self._shown)
        if typed == self._shown:
            return
        try:
            value = self._setting.parse(typed + "%" * (self._setting.percent and "%" not in typed))
            if self._high and value and value > self._high:
                raise InputError(f"{self._setting.label} can be at most {self._high:,} on this data.")
            self._change(value)
        except InputError as error:
            self._session.problem.emit(str(error))


class ChoiceControl(SettingControl):
    def __init__(self, setting: Choice, session: Session) -> None:
        super().__init__(setting, session)
        self._setting = setting
        self.picker = Picker(setting.label, setting.options, self._change)
        self.setLayout(row(self.label, None, self.picker))

    def follow(self, in_effect: str | None) -> None:
        experiment = self._session.experiment
        suitable = self._setting.options_for(experiment.source.class_count)
        self.picker.offer(suitable, in_effect or getattr(experiment, self.name))


class SwitchControl(SettingControl):
    def __init__(self, setting: Switch, session: Session) -> None:
        super().__init__(setting, session)
        self.box = QCheckBox(setting.label)
        introduce(self.box, setting.label, small=True)
        self.box.clicked.connect(self._change)
        self.setLayout(row(self.box, None))

    def follow(self, in_effect: None) -> None:
        self.box.setChecked(getattr(self._session.experiment, self.name))


class RedrawButton(Button):
    def __init__(self, setting: Redraw, session: Session) -> None:
        super().__init__(setting.button, self._redraw, setting.button_help, small=True)
        self._setting, self._session = setting, session

    def set_unused(self, reason: str) -> None:
        self.setEnabled(not reason)
        set_tip(self, reason or self._setting.button_help)

    def _redraw(self) -> None:
        name, count = self._setting.name, int(self._setting.high)
        self._session.change(**{name: (getattr(self._session.experiment, name) + 1) % count})


def control_for(setting: Setting, session: Session) -> SettingControl:
    if isinstance(setting, Number):
        return NumberControl(setting, session)
    if isinstance(setting, Switch):
        return SwitchControl(setting, session)
    assert isinstance(setting, Choice)
    return ChoiceControl(setting, session)
