"""Every use of numba's private parts. Each only saves time, and is left out where a release lacks it."""

import hashlib
import inspect
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba

from engine.kernels import cache


def _known(**options: Any) -> dict[str, Any]:
    try:
        from numba.core.cpu import CPUTargetOptions
    except ImportError:
        return {}
    return {name: value for name, value in options.items() if hasattr(CPUTargetOptions, name)}


def _callee_pipeline() -> dict[str, Any]:
    """For code that is only ever linked into a kernel, which optimises it and turns it into machine code.

    numba would do both at every level of a chain of calls, and that doubles the first launch.
    """
    try:
        from numba.core.codegen import JITCodeLibrary
        from numba.core.compiler import Compiler

        finalize, keep_copy = JITCodeLibrary._finalize_final_module, JITCodeLibrary._get_module_for_linking
    except (ImportError, AttributeError):
        return {}

    class UnfinishedLibrary(JITCodeLibrary):  # type: ignore[misc]
        def _optimize_final_module(self) -> None:
            pass

        def _finalize_final_module(self) -> None:
            self._finalized = True
            keep_copy(self)  # for the callers
            for function in self._final_module.functions:
                if not function.is_declaration:
                    function.linkage = "available_externally"  # no machine code is made for these
            finalize(self)

    class CalleeCompiler(Compiler):  # type: ignore[misc]
        def compile_extra(self, function: Any) -> Any:
            self.state.library = UnfinishedLibrary(self.state.targetctx.codegen(), function.__qualname__)
            return super().compile_extra(function)

    return {"pipeline_class": CalleeCompiler}


NO_REFERENCE_COUNTS = _known(_nrt=False)
KERNEL_OPTIONS = NO_REFERENCE_COUNTS | _known(no_cfunc_wrapper=True)
CALLEE_OPTIONS = KERNEL_OPTIONS | _known(no_cpython_wrapper=True) | _callee_pipeline()


def for_any_constants(compiled: Any) -> Any:
    """Left alone, numba compiles a callee again for each integer constant that is passed to it."""
    if resolve := getattr(compiled, "get_call_template", None):
        compiled.get_call_template = lambda types, named: resolve([*map(numba.types.unliteral, types)], named)
    return compiled


def cached(compiled: Any) -> Any:
    """numba's own cache trusts damaged files, fails on a full disk, and has an index that processes race for."""
    if hasattr(compiled, "_cache"):
        compiled._cache = _KernelCache(compiled.py_func)
    return compiled


class _KernelCache:
    cache_path = str(cache.FOLDER)

    def __init__(self, function: Any) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):
            from numba.core.compiler import CompileResult

            if stored := cache.load(self._name(signature)):
                context.refresh()
                return CompileResult._rebuild(context, *pickle.loads(stored))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            from numba.core.serialize import dumps

            if not result.library.has_dynamic_globals:  # those are addresses in this process
                cache.store(self._name(signature), dumps(result._reduce()))

    def _name(self, signature: Any) -> str:
        function = self._function
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        variant = function.__module__, function.__code__.co_firstlineno, signature, enclosed
        digest = hashlib.sha256(repr(variant).encode())
        if not function.__module__.startswith("engine."):  # the folder stands for the engine's source
            digest.update(Path(inspect.getfile(function)).read_bytes())
        return f"{function.__name__}-{digest.hexdigest()[:16]}"
