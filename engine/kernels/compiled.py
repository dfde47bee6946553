"""The decorators that turn plain loops into machine code.

Compiled functions allocate nothing: their callers pass in every array. That lets numba drop reference
counting, which otherwise costs more than the work on a small tree node.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba

from engine.kernels.numba_hooks import CALLEE_OPTIONS, KERNEL_OPTIONS, cached, for_any_constants

Function = TypeVar("Function", bound=Callable[..., Any])

_compiler = partial(numba.njit, nogil=True, error_model="numpy")


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    return cast(Function, cached(for_any_constants(_compiler(function, **KERNEL_OPTIONS))))


def shared(function: Function) -> Function:
    """Compile a function that only other compiled functions call."""
    return cast(Function, for_any_constants(_compiler(function, **CALLEE_OPTIONS)))


def inlined(function: Function) -> Function:
    """Like `shared`, for a function that is too small or too hot to be worth a call."""
    return cast(Function, for_any_constants(_compiler(function, forceinline=True, **CALLEE_OPTIONS)))


def view(function: Function) -> Function:
    """Like `inlined`, for a function that returns part of an array, which a real call could not."""
    return cast(Function, _compiler(function, inline="always", **KERNEL_OPTIONS))


def is_compiler_on() -> bool:
    return not numba.config.DISABLE_JIT
