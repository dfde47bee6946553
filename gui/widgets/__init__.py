"""The theme, and widgets that are handed text and know no model."""

# ruff: noqa: F401
# mypy: implicit-reexport
from gui.widgets.buttons import Button, Chip, Fold, MenuButton, Picker, ProseButton, ToolButton, introduce
from gui.widgets.card import CaptionedCard, Card
from gui.widgets.curtain import Curtain
from gui.widgets.details import leave_out
from gui.widgets.dialog import Dialog
from gui.widgets.figure import CaptionPart, Figure, figure_around, figures_in
from gui.widgets.figure_card import FigureCard
from gui.widgets.keys import key_name
from gui.widgets.labels import CENTRE, RIGHT, Label, Line, literal, muted_label, muted_line, prose, set_tip
from gui.widgets.layouts import (
    add_to,
    column,
    discard,
    holding,
    let_shrink,
    nest,
    paint_background,
    row,
    scrolling,
)
from gui.widgets.menus import Menus
from gui.widgets.notice import Notice
from gui.widgets.option_widgets import OptionBox, OptionPicker, Pages
from gui.widgets.theme import GAP, PADDING, PANEL_WIDTH, RADIUS, TextSize, Theme, smooth_painter
