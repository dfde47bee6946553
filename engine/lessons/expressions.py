"""How a step names quantities: in the gaps of its sentences, and in claims such as "boost.best < 0.1"."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from engine.common.errors import InputError

_RELATIONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": partial(math.isclose, rel_tol=1e-6, abs_tol=1e-9),
}
_NAME = r"[a-z][a-z0-9_]*(?:\.[a-z][a-z0-9_]*)?"
_GAP = re.compile(r"\{([a-z0-9_.*+ -]+)\}")
_NUMBER = r"[0-9]{1,12}(?:\.[0-9]{1,12})?"
_TERM = re.compile(rf" ?([+-]?) ?(?:({_NUMBER})(?: ?\* ?({_NAME}))?|({_NAME})) ?")

Sum = tuple[tuple[float, str], ...]  # each term's factor and quantity; a plain number has no quantity


@dataclass(frozen=True)
class Template:
    """A sentence with gaps for numbers. A gap holds a name, or a sum like those of claims."""

    template: str = ""

    def __post_init__(self) -> None:
        rest = _GAP.sub(lambda gap: "" if names_in(_parse_sum(gap[1])) else gap[0], self.template)
        if stray := re.search(r"[{}][^\s{}]{0,40}\}?", rest):
            raise InputError(f"expected a placeholder such as {{boost.validation}}, not {stray[0]!r}.")

    @property
    def gaps(self) -> dict[str, Sum]:
        return {text: _parse_sum(text) for text in _GAP.findall(self.template)}

    @property
    def names(self) -> tuple[str, ...]:
        return names_in(*self.gaps.values())

    def filled(self, shown: Mapping[str, str]) -> str:
        """A number that is not known yet is an ellipsis."""
        return _GAP.sub(lambda gap: shown.get(gap[1], "…"), self.template)


@dataclass(frozen=True)
class Claim:
    text: str
    sides: tuple[Sum, ...]
    relations: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return names_in(*self.sides)

    def holds(self, values: Mapping[str, float]) -> bool:
        """False if any of its quantities is NaN."""
        totals = [total(side, values) for side in self.sides]
        return all(_RELATIONS[sign](*totals[at : at + 2]) for at, sign in enumerate(self.relations))


def names_in(*sums: Sum) -> tuple[str, ...]:
    return tuple(name for terms in sums for _, name in terms if name)


def total(terms: Sum, values: Mapping[str, float]) -> float:
    return sum(factor * (values[name] if name else 1) for factor, name in terms)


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
