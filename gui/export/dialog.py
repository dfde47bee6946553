"""Choosing what to export and how, beside a preview."""

from dataclasses import replace

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QDialog, QFormLayout, QLabel, QSpinBox, QWidget

from engine.common.wording import counted
from engine.display.options import THEME
from engine.lab import Lab
from gui.export.animation import frame_positions, frame_seconds
from gui.export.files import export_image
from gui.export.request import SIDES, SIZES, THEMES, ExportRequest
from gui.state import Task, track_of
from gui.views.view import View
from gui.widgets import GAP, Button, Label, Picker, column, holding, muted_label, row, theme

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


class ExportDialog(QDialog):
    chosen = Signal(object, str)  # the request, and the file's suffix

    def __init__(
        self, view: View, plots: dict[str, str], request: ExportRequest, suffix: str, lab: Lab, task: Task
    ) -> None:
        """`plots` has the title of each by its name. The task draws the previews."""
        super().__init__(view.window())
        self._base, self._lab, self._task = request, lab.fork(), task
        self._is_timed, track = view.uses_timeline, track_of(view.session)
        self._subject = ALL_SLIDES if request.all_slides else request.plot
        self._suffix, self._theme, self._pace = suffix, theme.current().name, request.pace
        self._is_sized = False  # by the user; until then the size follows the format
        subjects: dict[str | None, str] = dict([("", "The whole tab"), *plots.items()])
        if slides := request.snapshot.slides:
            subjects[ALL_SLIDES] = f"All slides ({len(slides)})"
        self.subject, self.format = Picker("What to export", subjects), Picker("Format")
        self.shape, self.pace = Picker("Size", _SHAPES), Picker("Pace", _PACES)
        self.theme = Picker("Theme of the export", {name: THEME.labels[name] for name in THEMES})
        self.sides = [_number_box(name, SIDES[0], SIDES[-1], SIDES[0]) for name in ("Width", "Height")]
        self.first = _number_box(f"First {track.unit}", 0, track.last, 0)
        self.last = _number_box(f"Last {track.unit}", 0, track.last, track.last)
        self.preview, self.summary = QLabel(), muted_label(wrap=True, name="What the file holds")
        self._clock = QTimer(self, singleShot=True, interval=_WAIT_MS)
        self._lay_out(f"{track.unit.capitalize()}s")
        self.subject.choose(self._subject)
        self.theme.choose(self._theme)
        self._connect()
        self._follow()

    @property
    def request(self) -> ExportRequest:
        first, last = sorted((self.first.value(), self.last.value()))
        return replace(
            self._base,
            plot=self._subject or "",
            all_slides=self._subject is ALL_SLIDES,
            size=(self.sides[0].value(), self.sides[1].value()),
            theme=self._theme,
            rounds=(first, last),
            pace=self._pace,
        )

    @property
    def is_drawing(self) -> bool:
        return self._clock.isActive() or self._task.is_running

    def done(self, result: int) -> None:
        self._clock.stop()
        self._task.cancel()
        super().done(result)
        if result:
            self.chosen.emit(self.request, self._suffix)

    def _lay_out(self, rounds: str) -> None:
        self._pixels = holding(row((self.sides[0], 1), Label("×"), (self.sides[1], 1)))
        self._range = holding(row((self.first, 1), Label("to"), (self.last, 1)))
        fields: dict[str, QWidget] = {"Export": self.subject, "Format": self.format, "Size": self.shape}
        fields |= {"Pixels": self._pixels, "Theme": self.theme, rounds: self._range, "Pace": self.pace}
        self._form = QFormLayout(verticalSpacing=GAP + 2)
        for text, field in fields.items():
            self._form.addRow(Label(text), field)
        self.preview.setAccessibleName("Preview")
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setWordWrap(True)
        self.preview.setTextFormat(Qt.TextFormat.PlainText)
        self.preview.setFixedSize(_PREVIEW + QSize(2 * GAP, 2 * GAP))
        self.preview.setStyleSheet(f"QLabel {{ background: {theme.current().border}; border-radius: 6px; }}")
        export = Button("Export…", self.accept, primary=True)
        export.setDefault(True)
        choices = column(self._form, self.summary, None, row(None, Button("Cancel", self.reject), export))
        self.setLayout(row(self.preview, choices, spacing=2 * GAP, margin=2 * GAP))
        self.setWindowTitle("Export")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def _connect(self) -> None:
        for name, picker in {
            "_subject": self.subject,
            "_suffix": self.format,
            "_theme": self.theme,
            "_pace": self.pace,
        }.items():
            picker.picked.connect(lambda value, name=name: self._pick(name, value))
        self.shape.picked.connect(self._resize)
        for side in self.sides:
            side.valueChanged.connect(self._resize_by_hand)
        for end in (self.first, self.last):
            end.valueChanged.connect(self._follow)
        self._clock.timeout.connect(self._draw)

    def _pick(self, name: str, value: object) -> None:
        setattr(self, name, value)
        self._follow()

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
            side.blockSignals(True)
            side.setValue(pixels)
            side.blockSignals(False)

    def _follow(self) -> None:
        can_move = self._is_timed and self._subject is not ALL_SLIDES
        formats = {suffix: text for suffix, text in _FORMATS.items() if can_move or suffix != ".gif"}
        self._suffix = self._suffix if self._suffix in formats else ".png"
        self.format.offer(formats, self._suffix)
        if not self._is_sized:
            self._set_size(SIZES[self._suffix])
        request = self.request
        self.shape.choose(request.size if request.size in _SHAPES else None)
        for field in (self._range, self.pace):
            self._form.setRowVisible(field, self._suffix == ".gif")
        for field in (self.shape, self._pixels, self.theme):
            field.setEnabled(not self._is_report)
        self.summary.setText(self._summary(request))
        self._clock.start()

    @property
    def _is_report(self) -> bool:
        return self._suffix == ".pdf" and self.request.is_ranking

    def _summary(self, request: ExportRequest) -> str:
        if request.all_slides:
            files = "One PDF, with a page" if self._suffix == ".pdf" else "A numbered picture"
            return f"{files} for each slide. The preview shows the first."
        if self._suffix == ".gif" and request.rounds:
            seconds = frame_seconds(len(frame_positions(*request.rounds[::-1])), request.pace)
            return (
                f"{counted(len(seconds), 'frame')} in {sum(seconds):.0f} seconds. The preview shows the last."
            )
        return ""

    def _draw(self) -> None:
        request = self.request
        if self._is_report:
            self._task.cancel()
            self.preview.setText("The PDF of this page is the evidence report, on one light A4 page.")
            return
        if request.all_slides:
            request = request.for_slide(request.snapshot.slides[0])
        elif self._suffix == ".gif" and request.rounds:
            request = request.at(request.rounds[1])
        ratio = self.devicePixelRatioF()
        steps = export_image(request, self._lab, _PREVIEW * 2 * ratio)  # twice as large, for smooth lines
        self._task.start_steps("", steps, self._show, lambda error: self.preview.setText(str(error)))

    def _show(self, image: QImage) -> None:
        picture = QPixmap.fromImage(
            image.scaledToWidth(image.width() // 2, Qt.TransformationMode.SmoothTransformation)
        )
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        self.preview.setPixmap(picture)
