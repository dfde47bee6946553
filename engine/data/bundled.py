"""The real data sets that ship with the application. resources/data/CREDITS.md has their full credits."""

from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from engine.common.errors import InputError

if TYPE_CHECKING:
    from engine.tables import TableSource

BUNDLED = {"penguins": "Palmer penguins", "breast_cancer": "Breast cancer", "concrete": "Concrete strength"}

_CREDITS = {
    "penguins": "The species of 344 Antarctic penguins, from their measurements. "
    "Gorman and Palmer Station LTER; Horst, Hill and Gorman. CC0.",
    "breast_cancer": "Whether each of 569 breast masses is malignant, from images of cell nuclei. "
    "Wolberg, Street and Mangasarian, University of Wisconsin. CC BY 4.0.",
    "concrete": "The compressive strength of 1,030 concrete samples, from their mix and age. "
    "I-Cheng Yeh. CC BY 4.0.",
}


@cache
def bundled_source(name: str) -> "TableSource":
    from engine.tables import TableSource, parse_table

    if name not in BUNDLED:
        raise InputError(f"There is no bundled data set {name!r}. Choose from {', '.join(BUNDLED)}.")
    text = (files("resources") / "data" / f"{name}.csv").read_text(encoding="utf-8")
    source = TableSource.guess(parse_table(text, BUNDLED[name]))
    return replace(source, credit=_CREDITS[name])
