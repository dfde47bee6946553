"""Sentences with gaps for numbers. A gap is a name to look up, and nothing more."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from engine.common.errors import InputError

NAME = r"[a-z][a-z0-9_]*(?:\.[a-z][a-z0-9_]*)?"
_GAP = re.compile(rf"\{{({NAME})\}}")


@dataclass(frozen=True)
class Template:
    template: str = ""

    def __post_init__(self) -> None:
        if stray := re.search(r"[{}][^\s{}]{0,40}\}?", _GAP.sub("", self.template)):
            raise InputError(f"expected a placeholder such as {{boost.validation}}, not {stray[0]!r}.")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(_GAP.findall(self.template))

    def filled(self, shown: Mapping[str, str]) -> str:
        """A number that is not known yet is an ellipsis."""
        return _GAP.sub(lambda gap: shown.get(gap[1], "…"), self.template)
