"""Choosing among compiled functions by number.

numba would compile a kernel again for each function that is passed to it, in every process.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from engine.kernels.numba_hooks import CALLEE_OPTIONS

Function = Callable[..., Any]


def chosen_from(list_functions: Callable[[], Sequence[Function]]) -> Function:
    """`chosen(index, *arguments)` calls one of the functions. They are listed when they are first needed."""
    functions = cache(list_functions)

    def chosen(index: int, *arguments: Any) -> Any:
        return functions()[index](*arguments)

    def call_chosen(typing: Any, index: Any, arguments: Any) -> Any:
        callees = [typing.resolve_value_type(function) for function in functions()]
        calls = [(callee, typing.resolve_function_type(callee, arguments.types, {})) for callee in callees]
        return calls[0][1].return_type(types.intp, arguments), partial(_switch, calls)

    built = intrinsic(call_chosen)
    overload(chosen, strict=False, jit_options={"forceinline": True, **CALLEE_OPTIONS})(
        lambda *_: lambda index, *arguments: built(index, arguments)
    )
    return chosen


def _switch(calls: Sequence[tuple[Any, Any]], context: Any, builder: Any, signature: Any, given: Any) -> Any:
    """One jump to the call. A chain of functions would compile each of its links, with all that follow it."""
    index, arguments = given[0], cgutils.unpack_tuple(builder, given[1])
    result = cgutils.alloca_once(builder, context.get_value_type(signature.return_type))
    after = builder.append_basic_block()
    switch = builder.switch(index, after)
    for number, (callee, call) in enumerate(calls):
        switch.add_case(number, block := builder.append_basic_block())
        builder.position_at_end(block)
        value = context.get_function(callee, call)(builder, arguments)
        builder.store(context.cast(builder, value, call.return_type, signature.return_type), result)
        builder.branch(after)
    builder.position_at_end(after)
    return builder.load(result)
