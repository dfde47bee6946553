from importlib.resources import files

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDialog, QLabel, QTextBrowser, QWidget

from engine.common.version import __version__
from gui.widgets import theme
from gui.widgets.buttons import Button
from gui.widgets.labels import Label
from gui.widgets.layouts import column, row


def application_icon() -> QIcon:
    return QIcon(str(files("resources") / "icon.svg"))


def show_about(parent: QWidget) -> QDialog:
    dialog, icon, credits = QDialog(parent), QLabel(), QTextBrowser(openExternalLinks=True)
    icon.setPixmap(application_icon().pixmap(56, 56))
    credits.setAccessibleName("Data credits")
    credits.setMarkdown((files("resources") / "data" / "CREDITS.md").read_text(encoding="utf-8"))
    licences = "MIT licence. Set in Inter, under the SIL Open Font License."
    names = column(
        Label(f"Ensemble Lab {__version__}", "figure", bold=True),
        Label(licences, colour=theme.current().muted),
        spacing=0,
    )
    dialog.setLayout(
        column(
            row(icon, (names, 1), spacing=14), credits, row(None, Button("Close", dialog.close)), margin=16
        )
    )
    dialog.setWindowTitle("About Ensemble Lab")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.resize(600, 480)
    dialog.show()
    return dialog
