"""Comparisons between quantities, such as "boost.validation > 1.1 * boost.best + 0.01"."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from engine.common.errors import InputError
from engine.lessons.template import NAME

_RELATIONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": partial(math.isclose, rel_tol=1e-6, abs_tol=1e-9),
}
_NUMBER = r"[0-9]{1,12}(?:\.[0-9]{1,12})?"
_TERM = re.compile(rf" ?([+-]?) ?(?:({_NUMBER})(?: ?\* ?({NAME}))?|({NAME})) ?")

Sum = tuple[tuple[float, str], ...]  # each term's factor and quantity; a plain number has no quantity


@dataclass(frozen=True)
class Claim:
    text: str
    sides: tuple[Sum, ...]
    relations: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for side in self.sides for _, name in side if name)

    def holds(self, values: Mapping[str, float]) -> bool:
        """False if any of its quantities is NaN."""
        totals = [sum(factor * (values[name] if name else 1) for factor, name in side) for side in self.sides]
        return all(_RELATIONS[sign](*totals[at : at + 2]) for at, sign in enumerate(self.relations))


def parse_claim(text: str) -> Claim:
    parts = re.split(r"(<=|>=|<|>|=)", text)
    sides = tuple(map(_parse_sum, parts[::2]))
    claim = Claim(text, sides, tuple(parts[1::2]))
    if len(sides) < 2 or not all(sides) or not claim.names:
        raise InputError(
            f'expected a comparison such as "boost.validation > 1.1 * boost.best", not {text!r}.'
        )
    return claim


def _parse_sum(text: str) -> Sum:
    """Empty if it is not a sum."""
    terms: list[tuple[float, str]] = []
    at = 0
    while at < len(text):
        term = _TERM.match(text, at)
        if term is None or (terms and not term[1]):
            return ()
        terms.append((float(term[1] + (term[2] or "1")), term[3] or term[4] or ""))
        at = term.end()
    return tuple(terms)
