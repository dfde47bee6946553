"""Choosing what to export and how, beside a preview."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QFormLayout, QSpinBox, QWidget

from engine.common.wording import counted
from engine.display.options import THEME
from engine.lab import Lab
from gui.export.animation import frame_positions, frame_seconds
from gui.export.files import export_image
from gui.export.request import SIDES, SIZES, ExportRequest
from gui.state import Task, call_now_and_on, timer, track_of
from gui.views.view import View
from gui.widgets import CENTRE, GAP, Button, Dialog, Label, Picker, column, holding, muted_label, row, theme
from gui.widgets.theme import THEMES

_FORMATS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF document", ".gif": "Animated GIF"}
_SHAPES = {
    (1920, 1080): "Wide slide",
    (1280, 720): "Wide slide, small",
    (3840, 2160): "Wide slide, large",
    (1600, 1200): "4:3 slide",
    (1100, 660): "Web page",
    (1080, 1080): "Square",
    None: "Another size",
}
_PACES = {None: "Automatic"} | {seconds: f"{seconds:g} s a frame" for seconds in (0.1, 0.25, 0.5, 1, 2, 4)}
_PREVIEW = QSize(640, 400)
_WAIT_MS = 120  # for the next digit of a number
ALL_SLIDES = None  # among the plots' names, where "" is the whole tab


def _number_box(name: str, low: int, high: int, value: int) -> QSpinBox:
    box = QSpinBox(minimum=low, maximum=high, value=value)
    box.setAccessibleName(name)
    box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
    return box


class ExportDialog(Dialog):
    chosen = Signal(object, str)  # the request, and the file's suffix

    def __init__(
        self, view: View, plots: list[str], request: ExportRequest, suffix: str, lab: Lab, task: Task
    ) -> None:
        """`plots` has their names. The task draws the previews."""
        super().__init__(view.window(), "Export")
        self._base, self._lab, self._task = request, lab.fork(), task
        self._is_timed, track = view.uses_timeline, track_of(view.session)
        self._is_sized = False  # by the user; until then the size follows the format
        subjects: dict[str | None, str] = {name: name or "The whole tab" for name in ("", *plots)}
        if slides := request.snapshot.slides:
            subjects[ALL_SLIDES] = f"All slides ({len(slides)})"
        self.subject, self.format = Picker("What to export", subjects), Picker("Format", _FORMATS)
        self.shape, self.pace = Picker("Size", _SHAPES, self._resize), Picker("Pace", _PACES)
        self.theme = Picker("Theme of the export", {name: THEME.labels[name] for name in THEMES})
        self.sides = [_number_box(name, SIDES[0], SIDES[-1], SIDES[0]) for name in ("Width", "Height")]
        self.first = _number_box(f"First {track.unit}", 0, track.last, 0)
        self.last = _number_box(f"Last {track.unit}", 0, track.last, track.last)
        self.preview = Label(wrap=True, name="Preview", align=CENTRE)
        self.summary = muted_label(wrap=True, name="What the file holds")
        self._clock = timer(self, _WAIT_MS, self._draw)
        self._lay_out(f"{track.unit.capitalize()}s")
        self.subject.choose(ALL_SLIDES if request.all_slides else request.plot)
        self.format.choose(suffix)
        self.theme.choose(theme.current().name)
        for side in self.sides:
            side.valueChanged.connect(self._resize_by_hand)
        choices = (picker.picked for picker in (self.subject, self.format, self.theme, self.pace))
        call_now_and_on(self._follow, *choices, self.first.valueChanged, self.last.valueChanged)

    @property
    def request(self) -> ExportRequest:
        first, last = sorted((self.first.value(), self.last.value()))
        return replace(
            self._base,
            plot=self.subject.chosen or "",
            all_slides=self.subject.chosen is ALL_SLIDES,
            size=(self.sides[0].value(), self.sides[1].value()),
            theme=self.theme.chosen,
            rounds=(first, last),
            pace=self.pace.chosen,
        )

    @property
    def is_drawing(self) -> bool:
        return self._clock.isActive() or self._task.is_running

    def done(self, result: int) -> None:
        self._clock.stop()
        self._task.cancel()
        super().done(result)
        if result:
            self.chosen.emit(self.request, self.format.chosen)

    def _lay_out(self, rounds: str) -> None:
        self._pixels = holding(row((self.sides[0], 1), Label("×"), (self.sides[1], 1)))
        self._range = holding(row((self.first, 1), Label("to"), (self.last, 1)))
        fields: dict[str, QWidget] = {"Export": self.subject, "Format": self.format, "Size": self.shape}
        fields |= {"Pixels": self._pixels, "Theme": self.theme, rounds: self._range, "Pace": self.pace}
        self._form = QFormLayout(verticalSpacing=GAP + 2)
        for text, field in fields.items():
            self._form.addRow(Label(text), field)
        self.preview.setFixedSize(_PREVIEW + QSize(2 * GAP, 2 * GAP))
        self.preview.setStyleSheet(f"QLabel {{ background: {theme.current().border}; border-radius: 6px; }}")
        export = self.default_button("Export…", self.accept)
        choices = column(self._form, self.summary, None, row(None, Button("Cancel", self.reject), export))
        self.setLayout(row(self.preview, choices, spacing=2 * GAP, margin=2 * GAP))

    def _resize(self, size: tuple[int, int] | None) -> None:
        if size is None:
            self.sides[0].setFocus()
            self.sides[0].selectAll()
        else:
            self._set_size(size)
            self._resize_by_hand()

    def _resize_by_hand(self) -> None:
        self._is_sized = True
        self._follow()

    def _set_size(self, size: tuple[int, int]) -> None:
        for side, pixels in zip(self.sides, size, strict=True):
            with QSignalBlocker(side):
                side.setValue(pixels)

    def _follow(self) -> None:
        can_move = self._is_timed and self.subject.chosen is not ALL_SLIDES
        formats = {suffix: text for suffix, text in _FORMATS.items() if can_move or suffix != ".gif"}
        self.format.offer(formats, self.format.chosen)  # or else the first
        if not self._is_sized:
            self._set_size(SIZES[self.format.chosen])
        request = self.request
        self.shape.choose(request.size if request.size in _SHAPES else None)
        for field in (self._range, self.pace):
            self._form.setRowVisible(field, self.format.chosen == ".gif")
        for field in (self.shape, self._pixels, self.theme):
            field.setEnabled(not self._is_report)
        self.summary.setText(self._summary(request))
        self._clock.start()

    @property
    def _is_report(self) -> bool:
        return self.format.chosen == ".pdf" and self.request.is_ranking

    def _summary(self, request: ExportRequest) -> str:
        if request.all_slides:
            files = "One PDF, with a page" if self.format.chosen == ".pdf" else "A numbered picture"
            return f"{files} for each slide. The preview shows the first."
        if self.format.chosen == ".gif" and request.rounds:
            seconds = frame_seconds(len(frame_positions(*request.rounds[::-1])), request.pace)
            length = f"{counted(len(seconds), 'frame')} in {sum(seconds):.0f} seconds"
            return f"{length}. The preview shows the last."
        return ""

    def _draw(self) -> None:
        request = self.request
        if self._is_report:
            self._task.cancel()
            self.preview.setText("The PDF of this page is the evidence report, on one light A4 page.")
            return
        if request.all_slides:
            request = request.for_slide(request.snapshot.slides[0])
        elif self.format.chosen == ".gif" and request.rounds:
            request = request.at(request.rounds[1])
        ratio = self.devicePixelRatioF()
        steps = export_image(request, self._lab, _PREVIEW * 2 * ratio)  # twice as large, for smooth lines
        self._task.start_steps("", steps, self._show, lambda error: self.preview.setText(str(error)))

    def _show(self, image: QImage) -> None:
        smooth = Qt.TransformationMode.SmoothTransformation
        picture = QPixmap.fromImage(image.scaledToWidth(image.width() // 2, smooth))
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        self.preview.setPixmap(picture)
