"""The timeline: it moves every plot through the stored fit."""

from collections.abc import Callable

from PySide6.QtCore import QElapsedTimer, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPaintEvent

from engine.display.options import PLAY_SPEED, ROUNDS_STAGE, STAGES, TAB
from gui.controls.slider import Slider
from gui.state import Session, call_now_and_on, timer, track_of
from gui.widgets import (
    RIGHT,
    Card,
    Label,
    OptionPicker,
    ToolButton,
    key_name,
    leave_out,
    row,
    set_tip,
    theme,
)

# Play is slow enough to follow the first rounds one by one, and then gathers pace.
_SLOWEST_ROUNDS_PER_SECOND, _GROWTH_PER_SECOND = 3, 0.45
_SECONDS_PER_STAGE = 1.5

# Each symbol's polygons, on a grid from -6 to 6.
_SYMBOLS: dict[str, list[list[tuple[float, float]]]] = {
    "start": [[(-6, -5), (-4, -5), (-4, 5), (-6, 5)], [(5, -5), (-4, 0), (5, 5)]],
    "back": [[(2, -6), (3.5, -4.5), (-1, 0), (3.5, 4.5), (2, 6), (-4, 0)]],
    "play": [[(-4, -6), (6, 0), (-4, 6)]],
    "pause": [[(-5, -6), (-1, -6), (-1, 6), (-5, 6)], [(1, -6), (5, -6), (5, 6), (1, 6)]],
}
_SYMBOLS |= {
    mirrored: [[(-x, y) for x, y in shape] for shape in _SYMBOLS[name]]
    for name, mirrored in (("back", "on"), ("start", "end"))
}


class _SymbolButton(ToolButton):
    def __init__(self, symbol: str, name: str, key: str, on_click: Callable[[], None]) -> None:
        super().__init__(name, "", on_click, f"{name} ({key_name(key)})")
        self.symbol, self.key = symbol, key_name(key)
        look = theme.current()
        self.setFixedSize(look.pixels(28), look.pixels(21 if look.is_presenting else 26))
        self.setAutoRepeat(symbol in ("back", "on"))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        look = theme.current()
        with theme.smooth_painter(self) as painter:
            painter.translate(QRectF(self.rect()).center())
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(look.text if self.isEnabled() else look.border))
            for shape in _SYMBOLS[self.symbol]:
                painter.drawPolygon([QPointF(x, y) * look.scale for x, y in shape])


class Timeline(Card):
    def __init__(self, session: Session) -> None:
        super().__init__(margin=(6, 3, 14, 6), name="Timeline controls")
        self._session, self._played, self._seconds_in_stage = session, 0.0, 0.0
        self._timer, self._clock = timer(self, 16, self._advance, repeats=True), QElapsedTimer()
        self.slider, self.readout = Slider("Timeline", self.go_to), Label(align=RIGHT)
        self.readout.setFixedWidth(theme.current().pixels(150))
        self.play_button = _SymbolButton("play", "Play or pause", "Space", self.toggle_play)
        self.speed = OptionPicker(session, PLAY_SPEED, "Play speed")
        self.speed.setFixedHeight(theme.current().pixels(21))
        set_tip(self.speed, "How fast Play runs (< or >)")
        back, on = self._steppers = (
            _SymbolButton("back", "One round back", "Left", lambda: self.step(-1)),
            _SymbolButton("on", "One round on", "Right", lambda: self.step(1)),
        )
        buttons = row(
            _SymbolButton("start", "Go to the start", "Home", lambda: self.go_to(0)),
            back,
            self.play_button,
            on,
            _SymbolButton("end", "Go to the end", "End", lambda: self.go_to(None)),
            spacing=0,
        )
        self.add(row(buttons, self.speed, (self.slider, 1), self.readout))
        if theme.current().is_presenting:  # it shares the top row, and keys do what the other buttons did
            self.body.setContentsMargins(2, 0, 8, 0)
            self.readout.setFixedWidth(self.readout.fontMetrics().horizontalAdvance("round 1,000 of 10,000"))
        leave_out(*(button for button in self.findChildren(_SymbolButton) if button is not self.play_button))
        session.loaded.connect(self._pause)
        call_now_and_on(self._follow, session.position_changed, session.option_changed)
        call_now_and_on(self._offer_speed, session.option_changed)

    @property
    def is_playing(self) -> bool:
        return self._timer.isActive()

    @property
    def shortcuts(self) -> dict[str, str]:
        keys = {button.accessibleName(): button.key for button in self.findChildren(_SymbolButton)}
        ten_rounds = f"{key_name('Shift+Left')}  or  {key_name('Shift+Right')}"
        return keys | {"Ten rounds": ten_rounds, "Play slower or faster": "<  or  >"}

    def step(self, rounds: int) -> None:
        """While rounds are taken in stages, a single step is one stage."""
        if abs(rounds) == 1 and self._stage is not None:
            self._set_playing(False)
            self._take_stage(rounds)
        else:
            self.go_to(track_of(self._session).position + rounds)

    def go_to(self, position: int | None) -> None:
        self._set_playing(False)
        track_of(self._session).move_to(position)

    def toggle_play(self) -> None:
        if not self.is_playing and self._is_at_end:
            track_of(self._session).move_to(0)
        self._set_playing(not self.is_playing)

    def handle_key(self, key: int, is_large: bool) -> bool:
        """Act on a key that no other widget wanted, and say whether it was one of the timeline's."""
        size = 10 if is_large else 1
        actions: dict[int, Callable[[], None]] = {
            Qt.Key.Key_Left: lambda: self.step(-size),
            Qt.Key.Key_Right: lambda: self.step(size),
            Qt.Key.Key_Home: lambda: self.go_to(0),
            Qt.Key.Key_End: lambda: self.go_to(None),
            Qt.Key.Key_Space: self.toggle_play,
            Qt.Key.Key_Less: lambda: self._change_speed(-1),
            Qt.Key.Key_Greater: lambda: self._change_speed(1),
        }
        if key in actions and self.isEnabled():
            actions[key]()
        return key in actions

    @property
    def _stage(self) -> int | None:
        stage = self._session.option(ROUNDS_STAGE)
        return STAGES.index(stage) if stage in STAGES and self._session.option(TAB) == "rounds" else None

    @property
    def _is_at_end(self) -> bool:
        track = track_of(self._session)
        return track.position == track.last and self._stage in (None, len(STAGES) - 1)

    def _take_stage(self, by: int) -> None:
        """The start has no stages, so it counts as the last one of round 0."""
        position = self._session.position
        rounds, stage = divmod((self._stage or 0) + by if position else len(STAGES) - 1 + by, len(STAGES))
        if position + rounds <= self._session.experiment.longest:
            # The stage comes first, or the next round would flash up whole.
            self._session.set_option(ROUNDS_STAGE, STAGES[stage])
            self._session.set_position(position + rounds)

    def _change_speed(self, by: int) -> None:
        speeds = list(PLAY_SPEED.labels)
        at = speeds.index(self._session.option(PLAY_SPEED)) + by
        self._session.set_option(PLAY_SPEED, speeds[min(max(at, 0), len(speeds) - 1)])

    def _offer_speed(self) -> None:
        """It stays off the first screen."""
        is_usual = self._session.option(PLAY_SPEED) == PLAY_SPEED.default
        is_stepped_through = self._session.option(TAB) in ("tree", "rounds")
        self.speed.setVisible(self.is_playing or not is_usual or is_stepped_through)

    def _pause(self) -> None:
        self._set_playing(False)

    def _set_playing(self, is_playing: bool) -> None:
        self._played, self._seconds_in_stage = track_of(self._session).position, 0.0
        self._clock.start()
        (self._timer.start if is_playing else self._timer.stop)()
        self.play_button.symbol = "pause" if is_playing else "play"
        self.play_button.update()
        if not self.slider.isSliderDown():  # it must not grow under the hand
            self._offer_speed()

    def _advance(self) -> None:
        self.play_for(min(self._clock.restart(), 100) / 1000)

    def play_for(self, seconds: float) -> None:
        seconds *= self._session.option(PLAY_SPEED) / 100
        if self._stage is None:
            track = track_of(self._session)
            if int(self._played) != track.position:
                self._played = track.position  # something else moved it
            self._played += seconds * max(_SLOWEST_ROUNDS_PER_SECOND, _GROWTH_PER_SECOND * self._played)
            track.move_to(int(self._played))
        else:
            is_due, self._seconds_in_stage = divmod(self._seconds_in_stage + seconds, _SECONDS_PER_STAGE)
            if is_due:
                self._take_stage(1)
        if self._is_at_end or not self.isEnabled():
            self._set_playing(False)

    def _follow(self) -> None:
        track = track_of(self._session)
        self.slider.show_value(track.position, track.last)
        self.readout.setText(track.words)
        for button in self._steppers:
            set_tip(button, f"{button.accessibleName().replace('round', track.unit)} ({button.key})")
