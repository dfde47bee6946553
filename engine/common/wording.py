"""Counts, numbers and lists in plain English."""

import math
from collections.abc import Sequence

MOST_NAMED = 3
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'s' * (round(count) != 1)}"


def printable(text: str) -> str:
    """Text from a file, without what could steer a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def listed(names: Sequence[str]) -> str:
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1} others"]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def typeset_number(text: str) -> str:
    """A number as Python wrote it, with a real minus sign, and a power of ten in place of an "e"."""
    digits, _, power = text.partition("e")
    return digits.replace("-", "−") + (f"×10{str(int(power)).translate(_RAISED)}" if power else "")


def json_number(number: float) -> float | None:
    """JSON has neither NaN nor infinity."""
    return number if math.isfinite(number) else None
