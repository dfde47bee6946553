from importlib.resources import files

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLabel, QTextBrowser, QWidget

from engine.common.version import __version__
from gui.widgets import Button, Dialog, Label, column, row, theme

_LICENCES = (
    "MIT licence. Set in Inter, under the SIL Open Font License.\n"
    "It uses Qt, © The Qt Company and others, under the GNU LGPL version 3."
)


def application_icon() -> QIcon:
    return QIcon(str(files("resources") / "icon.svg"))


def show_about(parent: QWidget) -> Dialog:
    dialog, icon, credits = (
        Dialog(parent, "About Ensemble Lab"),
        QLabel(),
        QTextBrowser(openExternalLinks=True),
    )
    icon.setPixmap(application_icon().pixmap(56, 56))
    credits.setAccessibleName("Data credits")
    credits.setMarkdown((files("resources") / "data" / "CREDITS.md").read_text(encoding="utf-8"))
    licences = Label(_LICENCES, colour=theme.current().muted)
    names = column(Label(f"Ensemble Lab {__version__}", "figure", bold=True), licences, spacing=0)
    heading = row(icon, (names, 1), spacing=14)
    dialog.setLayout(column(heading, credits, row(None, Button("Close", dialog.close)), margin=16))
    dialog.resize(600, 480)
    dialog.show()
    return dialog
