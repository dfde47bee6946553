"""The decorators that turn plain loops into machine code.

Compiled functions allocate nothing: their callers pass in every array. That lets numba drop reference
counting, which otherwise costs more than the work on a small tree node.
"""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def _cache_folder() -> str:
    """A folder named after all compiled source: numba alone misses a change to a callee in another file."""
    digest = hashlib.sha256(repr(numba.config.BOUNDSCHECK).encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        if re.search(
            rb"from engine.kernels.compiled import|from numba|import numba", source := path.read_bytes()
        ):
            # numba also compiles again for another place or date, and `cache_marker` must know when.
            digest.update(source + f"{path!a} {path.stat().st_mtime_ns}".encode())
    return str(Path(numba.config.CACHE_DIR or user_cache_path("ensemble-lab"), digest.hexdigest()[:16]))


_CACHE_FOLDER = _cache_folder()


class _UnfinishedLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever linked into a kernel, which optimises it and turns it into machine code.

    numba would do both at every level of a chain of calls, and that doubles the first launch.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy for the callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # no machine code is made for these
        super()._finalize_final_module()


class _CalleeCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _UnfinishedLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


_CALLEE = _OPTIONS | {"no_cpython_wrapper": True, "pipeline_class": _CalleeCompiler}


def _for_any_constants(compiled: Any) -> Any:
    """Left alone, numba compiles a callee again for each integer constant that is passed to it."""
    if resolve := getattr(compiled, "get_call_template", None):
        compiled.get_call_template = lambda types, named: resolve([*map(numba.types.unliteral, types)], named)
    return compiled


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    others_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE_FOLDER
    try:
        return cast(Function, _for_any_constants(numba.njit(cache=True, **_OPTIONS)(function)))
    finally:
        numba.config.CACHE_DIR = others_folder


def shared(function: Function) -> Function:
    """Compile a function that only other compiled functions call."""
    return cast(Function, _for_any_constants(numba.njit(**_CALLEE)(function)))


def inlined(function: Function) -> Function:
    """Like `shared`, for a function that is too small or too hot to be worth a call."""
    return cast(
        Function,
        _for_any_constants(numba.njit(forceinline=True, **_CALLEE)(function)),
    )


def view(function: Function) -> Function:
    """Like `inlined`, for a function that returns part of an array, which a real call could not."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


def is_compiler_on() -> bool:
    return not numba.config.DISABLE_JIT


def cache_marker() -> Path | None:
    """A file that says that this source has been compiled on this machine; None if the compiler is off."""
    return Path(_CACHE_FOLDER, "compiled") if is_compiler_on() else None
