"""The real data sets that ship with the application. resources/data/CREDITS.md has their full credits."""

from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from engine.common.errors import InputError

if TYPE_CHECKING:
    from engine.tables import TableSource

WITH_THUMBNAILS = {
    "penguins": "Palmer penguins",
    "breast_cancer": "Breast cancer",
    "concrete": "Concrete strength",
}
BUNDLED = WITH_THUMBNAILS | {"co2": "Mauna Loa CO2"}
_TIME_COLUMNS = {"co2": "Year"}

_CREDITS = {
    "penguins": "The species of 344 Antarctic penguins, from their measurements. "
    "Gorman and Palmer Station LTER; Horst, Hill and Gorman. CC0.",
    "breast_cancer": "Whether each of 569 breast masses is malignant, from images of cell nuclei. "
    "Wolberg, Street and Mangasarian, University of Wisconsin. CC BY 4.0.",
    "concrete": "The compressive strength of 1,030 concrete samples, from their mix and age. "
    "I-Cheng Yeh. CC BY 4.0.",
    "co2": "Carbon dioxide in the air at Mauna Loa, every four weeks from 1958 to 2001. "
    "Keeling and Whorf. Public domain.",
}


@cache
def bundled_source(name: str) -> "TableSource":
    from engine.tables import TableSource, parse_table

    if name not in BUNDLED:
        raise InputError(f"There is no bundled data set {name!r}. Choose from {', '.join(BUNDLED)}.")
    text = (files("resources") / "data" / f"{name}.csv").read_text(encoding="utf-8")
    source = TableSource.guess(parse_table(text, BUNDLED[name]))
    if name in _TIME_COLUMNS:
        source = source.with_split("time", _TIME_COLUMNS[name])
    return replace(source, credit=_CREDITS[name])
