"""The list of slides, to choose from and to rearrange."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import (
    QAbstractItemModel,
    QEvent,
    QObject,
    QPoint,
    QRect,
    QRectF,
    QSignalBlocker,
    QSize,
    Qt,
)
from PySide6.QtGui import (
    QAction,
    QColor,
    QContextMenuEvent,
    QFocusEvent,
    QImage,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from engine.saving.document import LONGEST_TITLE, Slide
from gui.state import Talk, call_now_and_on
from gui.widgets import theme
from gui.widgets.labels import literal_tip
from gui.widgets.table import Cell, Index, write

_PICTURE, _MARGIN, _TITLE_HEIGHT = QSize(136, 77), 6, 20
_CELL = _PICTURE + QSize(2 * _MARGIN, _MARGIN + _TITLE_HEIGHT + 2)
_SCROLL_BAR = 10
Pictures = Callable[[Slide], QImage | None]


class _Painter(QStyledItemDelegate):
    def __init__(self, slides: "SlideList", talk: Talk, pictures: Pictures) -> None:
        super().__init__(slides)
        self._list, self._talk, self._pictures = slides, talk, pictures
        self.named: Slide | None = None  # the one whose title is being typed
        self.is_new = False  # whether that is its first

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return _CELL

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        look, at, cell = theme.current(), index.row(), self._list.visualRect(index)
        slide, is_shown = self._talk.slides[at], at == self._talk.place
        picture = QRectF(QRect(cell.topLeft() + QPoint(_MARGIN, _MARGIN), _PICTURE))
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        if at == self._list.currentRow() and self._list.hasFocus():
            painter.fillRect(cell, QColor(look.shade))
        painter.fillRect(picture, QColor(look.window))
        if (image := self._pictures(slide)) is not None:
            painter.drawImage(picture, image)
        painter.setPen(look.pen(look.accent, 2.5) if is_shown else look.pen(look.border))
        painter.drawRoundedRect(picture.adjusted(-0.5, -0.5, 0.5, 0.5), 3, 3)
        title = Cell(f"{at + 1}  {slide.title}", look.text if is_shown else look.muted, bold=is_shown)
        write(painter, QRectF(_title_place(cell)), title)
        painter.restore()

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = QLineEdit(parent, maxLength=LONGEST_TITLE)
        editor.setAccessibleName("Slide title")
        editor.setFont(theme.current().font("small"))
        return editor

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A menu that opens or closes leaves the title open for typing."""
        passing = Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason
        is_passing = isinstance(event, QFocusEvent) and event.reason() in passing
        return not is_passing and super().eventFilter(watched, event)

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        editor.setGeometry(_title_place(self._list.visualRect(index)))

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QLineEdit)
        if self._talk.slides[index.row() : index.row() + 1] == (self.named,):  # undo may have replaced it
            self._talk.rename(index.row(), editor.text(), self.is_new and self._talk.was_just_edited)


def _title_place(cell: QRect) -> QRect:
    return QRect(cell.x() + _MARGIN, cell.bottom() - _TITLE_HEIGHT, _PICTURE.width(), _TITLE_HEIGHT)


class SlideList(QListWidget):
    """Its current row is the one that its keys and its menu act on."""

    def __init__(self, talk: Talk, pictures: Pictures) -> None:
        super().__init__()
        self._talk, self._painter = talk, _Painter(self, talk, pictures)
        self._pressed: QPoint | None = None
        self._gap: int | None = None  # where the slide that is being dragged would go
        self.setAccessibleName("Slides")
        self.setItemDelegate(self._painter)
        self.setFrameShape(QListWidget.Shape.NoFrame)
        self.setEditTriggers(QListWidget.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self._add_action("Update with the present view", talk.update, "U")
        self._add_action("Rename", self.rename, "F2")
        self._add_action("Move earlier", partial(self._move, -1), "Ctrl+Up", "Ctrl+Left")
        self._add_action("Move later", partial(self._move, 1), "Ctrl+Down", "Ctrl+Right")
        self._add_action("Remove", talk.remove, "Del", "Backspace")
        self.closes_editor = self._painter.closeEditor
        call_now_and_on(self._follow, talk.session.slides_changed)

    def stand_upright(self, is_upright: bool) -> None:
        self.setFlow(QListWidget.Flow.TopToBottom if is_upright else QListWidget.Flow.LeftToRight)
        self.setMinimumSize(_CELL + QSize(_SCROLL_BAR, _SCROLL_BAR))

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def rename(self, at: int, is_new: bool = False) -> None:
        self._end_typing()
        self.setCurrentRow(at)
        self._painter.named, self._painter.is_new = self._talk.slides[at], is_new
        self.scrollToItem(self.item(at))
        self.editItem(self.item(at))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentRow()
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Shift) or event.text().strip():
            event.ignore()  # they are the timeline's and the window's
            return
        super().keyPressEvent(event)
        is_chosen = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.hasFocus()
        if self.currentRow() >= 0 and (is_chosen or self.currentRow() != before):
            self._talk.show(self.currentRow())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.currentRow() >= 0:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addActions(self.actions())
            menu.popup(event.globalPos())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (at := self.indexAt(point := event.position().toPoint()).row()) >= 0:
            self.setCurrentRow(at)
            self._pressed = point if event.button() == Qt.MouseButton.LeftButton else None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (at := self.indexAt(event.position().toPoint()).row()) >= 0:
            self.rename(at)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._pressed is None:
            return
        is_far = (point - self._pressed).manhattanLength() > QApplication.startDragDistance()
        if is_far or self._gap is not None:
            middles = (self.visualItemRect(self.item(at)).center() for at in range(self.count()))
            self._gap = sum(self._along(middle) < self._along(point) for middle in middles)
            if not self.viewport().rect().contains(point):
                self.scrollToItem(self.item(min(self._gap, self.count() - 1)))
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        at, gap, was_pressed = self.currentRow(), self._gap, self._pressed is not None
        self._pressed = self._gap = None
        if gap is not None:
            self._move(gap - (gap > at) - at, at)
            self.viewport().update()
        elif was_pressed:
            self._talk.show(at)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._gap is not None:
            cell = self.visualItemRect(self.item(min(self._gap, self.count() - 1)))
            if self._gap == self.count():
                cell.translate(*((0, cell.height() - 3) if self._is_upright else (cell.width() - 3, 0)))
            line = QSize(cell.width(), 3) if self._is_upright else QSize(3, cell.height())
            with QPainter(self.viewport()) as painter:
                painter.fillRect(QRect(cell.topLeft(), line), QColor(theme.current().accent))

    @property
    def _is_upright(self) -> bool:
        return self.flow() == QListWidget.Flow.TopToBottom

    def _along(self, point: QPoint) -> int:
        return point.y() if self._is_upright else point.x()

    def _add_action(self, text: str, act: Callable[[int], None], *keys: str) -> None:
        action = QAction(text, self)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(self._end_typing)
        action.triggered.connect(lambda: act(self.currentRow()) if self.currentRow() >= 0 else None)
        self.addAction(action)

    def _end_typing(self) -> None:
        """A menu leaves a title open, and what is chosen there must not lose it."""
        for editor in filter(QWidget.isVisible, self.findChildren(QLineEdit)):
            self._painter.commitData.emit(editor)
            self.closes_editor.emit(editor, QStyledItemDelegate.EndEditHint.NoHint)

    def _move(self, by: int, at: int) -> None:
        self._talk.move(at, at + by)
        self.setCurrentRow(min(max(at + by, 0), self.count() - 1))

    def _follow(self) -> None:
        """The items stay, since one of them may be open for editing."""
        slides = self._talk.slides
        with QSignalBlocker(self):
            while self.count() > len(slides):
                self.takeItem(self.count() - 1)
            for at, slide in enumerate(slides):
                if at == self.count():
                    self.addItem(item := QListWidgetItem())
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                self.item(at).setText(slide.title)
                self.item(at).setToolTip(literal_tip(slide.title))
        if self._talk.place is not None:
            self.setCurrentRow(self._talk.place)
        self.viewport().update()
