"""What the lists of rows and of columns share."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QFrame, QHeaderView, QTableView

from gui.widgets import theme

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class SheetModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self._shape = 0, 0

    def rowCount(self, parent: Index | None = None) -> int:
        return self._shape[0]

    def columnCount(self, parent: Index | None = None) -> int:
        return self._shape[1]

    def reshape(self, rows: int, columns: int) -> None:
        """The contents have changed. If the shape has not, the view keeps its place."""
        if (rows, columns) != self._shape:
            self.beginResetModel()
            self._shape = rows, columns
            self.endResetModel()


class Sheet(QTableView):
    """Only the cells in sight are ever asked for."""

    def __init__(self, name: str, model: SheetModel, row_height: int) -> None:
        super().__init__()
        look = theme.current()
        self.setModel(model)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFont(look.font("small"))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setStyleSheet("QAbstractScrollArea::corner { border: none; }")
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(look.pixels(row_height))
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.horizontalHeader().setFont(look.font("small", bold=True))
        self.horizontalHeader().setStyleSheet(
            f"QHeaderView, QHeaderView::section {{ background: {look.card}; color: {look.muted}; border: none; }}"
            f"QHeaderView::section {{ border-bottom: 1px solid {look.border}; padding: 4px 3px; }}"
        )

    def repaint_all(self) -> None:
        self.viewport().update()
        self.horizontalHeader().viewport().update()
