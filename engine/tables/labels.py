"""Text as names and labels: tidying it, telling when two spellings are one, and writing values out."""

import re
import unicodedata

import numpy as np

SECONDS_PER_DAY = 86_400

_MISSING = {"", "na", "n/a", "nan", "nat", "null", "?", "<na>", "\\n", "#n/a", "#na", "#nv", "#null!"}
_MISSING |= {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#spill!", "#calc!", "#error!"}
# Among labels these may be real answers, so they are missing only among numbers and dates.
_NO_VALUE = _MISSING | {"-", "--", "---", "–", "—", ".", "..", "...", "…", "*", "none", "nil", "missing"}
_NO_VALUE |= {"unknown", "n.a.", "n.a", "n.d.", "n/d", "nd", "k.a.", "not available", "not applicable"}
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\ufeff]")
# The apostrophe that keeps a spreadsheet from running +ve as a formula is no part of the text.
_FORMULA_GUARD = re.compile(r"""(?<![^;\t\r\n])'(?=[\s"]*[-+=@＝＋－＠])""")


def tidy(text: str) -> str:
    if "'" in text and not text.endswith("'"):
        text = _FORMULA_GUARD.sub("", text)
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def name_key(name: str) -> str:
    return unicodedata.normalize("NFKC", tidy(name)).casefold()


def label_key(label: str) -> str:
    """Equal for tidy labels that differ only in case, width or a closing full stop."""
    if len(label) == 2 and label[0].lower() == label[1].lower():
        return label  # the genotypes AA, Aa and aa differ only in case
    key = unicodedata.normalize("NFKC", label).casefold()
    return key.rstrip(".") or key


def is_missing(label: str) -> bool:
    return label.lower() in _MISSING and label not in ("Na", "Nan", "Nat")  # sodium, and people's names


def has_no_value(text: str) -> bool:
    return text.strip().lower() in _NO_VALUE


def words_of(name: str) -> list[str]:
    """'PassengerId' and 'passenger_id' both give ['passenger', 'id']."""
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def natural_order(label: str) -> list[str | float]:
    """A sort key that puts 'week 2' before 'week 10'."""
    pieces = re.split(r"((?:^-)?[0-9]+(?:\.[0-9]+)?)", label.casefold())
    return [float(piece) if position % 2 else piece for position, piece in enumerate(pieces)]


def number_label(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def date_label(days: float) -> str:
    moment = str(np.datetime64(round(days * SECONDS_PER_DAY), "s"))
    return moment.removesuffix("T00:00:00").replace("T", " ")
