"""Dressing Qt's own widgets in a theme."""

from functools import cache
from importlib.resources import files

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from gui.widgets import theme
from gui.widgets.theme import RADIUS, Theme


def apply_theme(look: Theme) -> None:
    """Make `look` the current theme. Widgets that exist must be rebuilt."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    _prepare()
    theme.set_current(look)
    if application.styleSheet() != (sheet := _style_sheet(look)):
        application.setPalette(_palette(look))
        application.setStyleSheet(sheet)
        application.setFont(look.font())  # last, since a new style brings back the system's font for menus


@cache
def _prepare() -> None:
    QApplication.setStyle("Fusion")
    for weight in ("Regular", "SemiBold"):
        file = files("resources") / "fonts" / f"Inter-{weight}.otf"
        QFontDatabase.addApplicationFontFromData(file.read_bytes())


def _palette(look: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(look.card), QColor(look.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    colours = {role.Base: look.card, role.AlternateBase: look.shade, role.ToolTipBase: look.card}
    colours |= {role.Highlight: look.accent, role.Accent: look.accent, role.Link: look.accent}
    colours |= {role.HighlightedText: look.card, role.PlaceholderText: look.faint}
    for part, colour in (colours | dict.fromkeys(texts, look.text)).items():
        palette.setColor(part, QColor(colour))
    for part in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor(look.faint))
    return palette


def _style_sheet(look: Theme) -> str:
    small, large = look.pixels(4), look.pixels(10)
    return f"""
    QToolTip {{ color: {look.text}; background: {look.card}; border: 1px solid {look.border}; padding: 5px; }}
    QFrame#popup {{ background: {look.card}; border: 1px solid {look.faint}; }}
    QMainWindow::separator {{ width: 1px; height: 1px; background: {look.border}; }}
    QMenuBar {{ background: transparent; color: {look.muted}; }}
    QMenuBar::item {{ padding: {small}px 8px; border-radius: 5px; }}
    QMenuBar::item:selected {{ background: {look.shade}; color: {look.text}; }}
    QTabBar::tab {{
        padding: {look.pixels(7)}px 2px; margin: 0 {large}px; color: {look.muted}; border-bottom: 2px solid transparent;
    }}
    QTabBar::tab:hover {{ color: {look.text}; }}
    QTabBar::tab:selected {{ color: {look.text}; border-color: {look.accent}; }}
    QTabBar::tab:focus {{ background: {look.shade}; }}
    QPushButton {{
        background: {look.card}; border: 1px solid {look.border}; border-radius: 6px; padding: {small}px {large}px;
    }}
    QPushButton:hover {{ background: {look.shade}; }}
    QPushButton:focus {{ border-color: {look.accent}; }}
    QPushButton:checked, QPushButton[primary="true"]:enabled {{
        background: {look.accent}; border-color: {look.accent}; color: {look.card};
    }}
    QToolButton {{ border: 1px solid transparent; border-radius: 6px; padding: 2px; color: {look.muted}; }}
    QToolButton:hover {{ background: {look.shade}; color: {look.text}; }}
    QToolButton:focus {{ border-color: {look.accent}; }}
    QToolButton:disabled {{ color: {look.faint}; }}
    QComboBox {{
        background: {look.card}; border: 1px solid {look.border}; border-radius: 6px; padding: 2px 18px 2px 7px;
        combobox-popup: 0;
    }}
    QComboBox:hover, QComboBox:focus {{ border-color: {look.accent}; }}
    QComboBox::drop-down {{ border: none; width: 0; }}
    QComboBox QAbstractItemView {{ background: {look.card}; border: 1px solid {look.border}; outline: none; }}
    QLineEdit[inline="true"] {{ background: transparent; border: 1px solid transparent; border-radius: 4px; }}
    QLineEdit[inline="true"]:hover:enabled {{ border-color: {look.border}; }}
    QLineEdit[inline="true"]:focus {{ border-color: {look.accent}; }}
    QCheckBox::indicator {{
        width: {large - 2}px; height: {large - 2}px; padding: 2px; border: 1px solid {look.faint}; border-radius: 2px;
        background-clip: content;
    }}
    QCheckBox::indicator:hover, QCheckBox::indicator:focus {{ border-color: {look.text}; }}
    QCheckBox::indicator:checked {{ background-color: {look.accent}; border-color: {look.accent}; }}
    QCheckBox::indicator:disabled {{ border-color: {look.border}; }}
    QCheckBox::indicator:checked:disabled {{ background-color: {look.faint}; }}
    QScrollArea {{ border: none; }}
    QScrollArea:focus {{ border: 1px solid {look.accent}; }}
    QScrollBar {{ background: transparent; }}
    QScrollBar:vertical {{ width: {RADIUS}px; }}
    QScrollBar:horizontal {{ height: {RADIUS}px; }}
    QScrollBar::handle {{
        background: {look.faint}; border-radius: 3px; margin: 1px; min-height: 24px; min-width: 24px;
    }}
    QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
    QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
    QProgressBar {{ border: none; background: {look.border}; border-radius: 2px; max-height: 4px; }}
    QProgressBar::chunk {{ background: {look.accent}; border-radius: 2px; }}
    """


def dress(page: QWidget, look: Theme) -> None:
    """Give a page off screen another theme than the window's. Under a style sheet, no child inherits a palette."""
    application, sheet, palette = QApplication.instance(), _style_sheet(look), _palette(look)
    assert isinstance(application, QApplication)
    if application.styleSheet() == sheet:
        return
    if page.styleSheet() != sheet:
        page.setStyleSheet(sheet)
    for widget in (page, *page.findChildren(QWidget)):
        widget.ensurePolished()
        colours = widget.palette().resolve(palette)  # those that it was given stay
        colours.setResolveMask(colours.resolveMask() | palette.resolveMask())
        widget.setPalette(colours)
        if not widget.testAttribute(Qt.WidgetAttribute.WA_SetFont):
            widget.setFont(look.font())
