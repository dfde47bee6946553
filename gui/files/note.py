"""The author's note above the tab, and the dialog that edits it and the choice of controls."""

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QSizePolicy, QTextEdit, QWidget

from engine.saving.document import LONGEST_NOTE
from gui.controls.control_chooser import ControlChooser
from gui.files.documents import Documents
from gui.state import Session
from gui.views.frame import WorkspaceFrame
from gui.widgets import GAP, Button, Card, Dialog, Label, Menus, column, row, theme

_MOST_LINES = 4  # a longer note scrolls, so that the plots keep their room


class NoteText(QTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True)
        self.setAccessibleName("Note text")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFont(theme.current().font())
        self.setStyleSheet("QTextEdit { background: transparent; border: none; }")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.document().setDocumentMargin(0)
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        most = _MOST_LINES * (self.fontMetrics().lineSpacing() + 1)
        return QSize(100, min(round(self.document().size().height()), most) + 2)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)  # it scrolls to its cursor before it has its height, past the first line
        self.verticalScrollBar().setValue(0)


class NoteDialog(Dialog):
    """Changes apply at once, so the author sees what the reader will."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Note and controls")
        self._session = session
        look = theme.current()
        self.text, self.warning = QPlainTextEdit(self._session.note), Label(colour=look.warning)
        self.text.setAccessibleName("Note for the reader")
        self.text.setPlaceholderText("What should the reader try, and what should they look at?")
        self.text.setTabChangesFocus(True)
        self.text.textChanged.connect(self._report)
        done = self.default_button("Done", self.accept)
        headings = [Label(text, "title", bold=True) for text in ("Note", "Controls to show")]
        parts = headings[0], (self.text, 1), headings[1], ControlChooser(self._session)
        self.setLayout(column(*parts, row((self.warning, 1), done), margin=2 * GAP))

    def _report(self) -> None:
        text = self.text.toPlainText()
        self._session.set_note(text[:LONGEST_NOTE])
        is_cut = len(text) > LONGEST_NOTE
        self.warning.setText(f"Only the first {LONGEST_NOTE:,} characters are kept." * is_cut)


class Note(QObject):
    def __init__(self, frame: WorkspaceFrame, documents: Documents, menus: Menus) -> None:
        super().__init__(frame)
        self._frame, self._session = frame, frame.session
        self._card: Card | None = None
        menus.add("save", "Note and controls…", self.edit)
        self.toggle = menus.add("show", "Show note", self._follow, "Ctrl+Shift+N", checked=True)
        self.toggle.setEnabled(False)
        self._session.note_changed.connect(self._follow)
        documents.switched.connect(self.set_shown)
        frame.rebuilt.connect(self._rebuild)

    def edit(self) -> None:
        self.set_shown()
        NoteDialog(self._frame.window, self._session).open()

    def set_shown(self, is_shown: bool = True) -> None:
        self.toggle.setChecked(is_shown)
        self._follow()

    def _rebuild(self) -> None:
        self._card = None
        self._follow()

    def _follow(self) -> None:
        note = self._session.note.strip()
        self.toggle.setEnabled(bool(note))
        if note and self._card is None:
            self._card = self._make_card()
        if self._card is not None:
            self._text.setPlainText(note)
            self._card.setVisible(bool(note) and self.toggle.isChecked())

    def _make_card(self) -> Card:
        card, self._text = Card(margin=(14, 3, 8, 7), name="Note"), NoteText()
        hide = Button("Hide note", lambda: self.set_shown(False), "View ▸ Show note brings it back.")
        card.add(row((self._text, 1), hide))
        card.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._frame.workspace.put_above_tab(card)
        return card
