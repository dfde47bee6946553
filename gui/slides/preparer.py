"""Work that is done while the window rests: fitting the slides that come next, and drawing thumbnails."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QImage

from engine.display.options import TAB
from engine.lab import Lab
from engine.saving.document import Slide
from engine.view_state import ViewState
from gui.state import Steps, Talk, Task, timer
from gui.views.frame import WorkspaceFrame
from gui.widgets import theme

_REST_MS = 60  # longer than the gaps between a drag's results
_NEARBY = (1, 0, 2, -1)  # the slides whose fits are held, counted from the one on show, the most urgent first
_THUMBNAIL = QSize(640, 360)


class Preparer(Task):
    """It gives way whenever the window has work of its own. A fit that is left halfway is continued later."""

    drawn = Signal()

    def __init__(
        self, frame: WorkspaceFrame, talk: Talk, lab: Lab, wants_thumbnails: Callable[[], bool]
    ) -> None:
        super().__init__("preparing", frame.session, is_noticed=False)
        self._frame, self._talk, self._lab, self._wants_thumbnails = frame, talk, lab, wants_thumbnails
        self._labs: dict[ViewState, Lab] = {}  # the window's lab finds what these hold
        self._fitted: set[ViewState] = set()
        self._thumbnails: dict[tuple[ViewState, str], QImage] = {}  # by their theme too
        self._rest = timer(self, _REST_MS, self._go_ahead)
        self._session.activity.changed.connect(self.plan)
        self._session.activity.closing.connect(self._close)
        self._is_closed = False

    @property
    def is_done(self) -> bool:
        return not (self.is_running or self._rest.isActive() or self._session.activity.is_busy)

    def thumbnail(self, slide: Slide) -> QImage | None:
        return self._thumbnails.get((slide.view, theme.current().name))

    def plan(self) -> None:
        self.cancel()
        if (self._talk.slides or self._labs) and not self._is_closed:
            self._rest.start()

    def _close(self) -> None:
        self._is_closed = True
        self._rest.stop()

    def _go_ahead(self) -> None:
        if self._session.activity.is_busy or self._session.is_dragging:
            return
        slides, place = self._talk.slides, -1 if self._talk.place is None else self._talk.place
        nearby = [slides[place + by] for by in _NEARBY if 0 <= place + by < len(slides)]
        self._labs = {slide.view: self._labs.get(slide.view) or self._lab.fork() for slide in nearby}
        self._fitted &= self._labs.keys()
        wanted = [(slide.view, theme.current().name) for slide in slides]
        if slide := next((slide for slide in nearby if slide.view not in self._fitted), None):
            done = partial(self._note_fitted, slide.view)
            self.start_steps("", self._fit(slide), done, done)  # a failure is said when the slide is shown
        elif missing := [key for key in wanted if key not in self._thumbnails and self._wants_thumbnails()]:
            keep = partial(self._keep, missing[0])
            self.start_steps("", self._draw(missing[0][0]), keep, keep)
        else:
            self._thumbnails = {key: self._thumbnails[key] for key in wanted if key in self._thumbnails}

    def _fit(self, slide: Slide) -> Steps:
        from gui.export.offscreen_tab import fit_off_screen  # slow to import

        self._frame.workspace.tab(TAB.value_in(slide.view.options))
        yield from fit_off_screen(self._session.snapshot().showing(slide.view), self._labs[slide.view])

    def _draw(self, view: ViewState) -> Steps:
        from gui.export.files import export_image  # slow to import
        from gui.export.request import ExportRequest

        request = ExportRequest(self._session.snapshot()).for_slide(Slide("", view))  # the list has the title
        return export_image(request, self._labs.get(view) or self._lab.fork(), _THUMBNAIL)

    def _note_fitted(self, view: ViewState, _: object) -> None:
        self._fitted.add(view)
        self._go_ahead()

    def _keep(self, key: tuple[ViewState, str], image: object) -> None:
        smooth = Qt.TransformationMode.SmoothTransformation
        self._thumbnails[key] = (
            image.scaledToWidth(image.width() // 2, smooth) if isinstance(image, QImage) else QImage()
        )
        self.drawn.emit()
        self._go_ahead()
