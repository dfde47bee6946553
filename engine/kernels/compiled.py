"""The decorators that turn plain loops into machine code.

Compiled functions allocate nothing: their callers pass in every array. That lets numba drop reference
counting, which otherwise costs more than the work on a small tree node.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from engine.kernels.numba_hooks import CALLEE_OPTIONS, KERNEL_OPTIONS, cached, for_any_constants

Function = TypeVar("Function", bound=Callable[..., Any])

_compiler = partial(numba.njit, nogil=True, error_model="numpy")
KERNELS: list[Any] = []  # of the modules imported so far
CALLEES: list[Any] = []


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk.

    `engine/first_calls.py` must reach it, with every set of types that it is called with.
    """
    KERNELS.append(cached(for_any_constants(_compiler(function, **KERNEL_OPTIONS))))
    return cast(Function, KERNELS[-1])


def shared(function: Function) -> Function:
    """Compile a function that only other compiled functions call."""
    return _callee(function, forceinline=False)  # or it would inherit that from its first caller


def inlined(function: Function) -> Function:
    """Like `shared`, for a function that is too small or too hot to be worth a call."""
    return _callee(function, forceinline=True)


def _callee(function: Function, **options: bool) -> Function:
    CALLEES.append(for_any_constants(_compiler(function, **options, **CALLEE_OPTIONS)))
    return cast(Function, CALLEES[-1])


def view(function: Function) -> Function:
    """Like `inlined`, for a function that returns part of an array, which a real call could not."""
    return cast(Function, _compiler(function, inline="always", **KERNEL_OPTIONS))


def is_compiler_on() -> bool:
    return not numba.config.DISABLE_JIT


def report_compiled(report: Callable[[str], None]) -> None:
    """From now on, pass it the name of each of these functions as its compiling ends."""

    class Reporter(event.Listener):  # type: ignore[misc]
        def on_start(self, _: Any) -> None:
            pass

        def on_end(self, ended: Any) -> None:
            if (function := ended.data["dispatcher"]) in KERNELS + CALLEES:
                report(f"{function.__module__}.{function.__qualname__}")

    event.register("numba:compile", Reporter())
