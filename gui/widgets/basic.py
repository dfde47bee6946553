from gui.widgets.buttons import Button, Fold, Picker
from gui.widgets.card import Card
from gui.widgets.labels import Label, Line, literal, set_tip
from gui.widgets.layouts import Part, column, holding, paint_background, row, scrolling

__all__ = [
    "Button",
    "Card",
    "Fold",
    "Label",
    "Line",
    "Part",
    "Picker",
    "column",
    "holding",
    "literal",
    "paint_background",
    "row",
    "scrolling",
    "set_tip",
]
