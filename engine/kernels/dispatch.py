"""Choosing among compiled functions by number.

numba would compile a kernel again for each function that is passed to it, in every process.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from numba.extending import overload

from engine.kernels.compiled import inlined
from engine.kernels.numba_hooks import NO_REFERENCE_COUNTS

Function = Callable[..., Any]


def chosen_from(list_functions: Callable[[], Sequence[Function]]) -> Function:
    """`chosen(index, *arguments)` calls one of the functions. They are listed when they are first needed."""
    functions = cache(list_functions)

    def chosen(index: int, *arguments: Any) -> Any:
        return functions()[index](*arguments)

    def compile_choice(*_: Any) -> Function:
        chain = _chain(functions())
        return lambda index, *arguments: chain(index, arguments)

    overload(chosen, strict=False, jit_options={"forceinline": True, **NO_REFERENCE_COUNTS})(compile_choice)
    return chosen


def _chain(functions: Sequence[Function]) -> Function:
    first = functions[0]
    if len(functions) == 1:
        return inlined(lambda index, arguments: first(*arguments))
    rest = _chain(functions[1:])
    return inlined(lambda index, arguments: rest(index - 1, arguments) if index else first(*arguments))
