"""Processor instructions that numba does not expose, each behind the plain Python that it stands for."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from engine.common.arrays import Floats, Ints
from engine.kernels.numba_hooks import CALLEE_OPTIONS


def lowest_bit(word: np.uint64) -> int:
    """The position of the lowest bit that is set."""
    return (int(word) & -int(word)).bit_length() - 1


def highest_bit(word: np.uint64) -> int:
    """The place of the highest bit that is set."""
    return int(word).bit_length() - 1


def add_together(sums: Floats, at: int, terms: tuple[float, ...]) -> None:
    """Add two or four terms to as many neighbouring sums; compiled, it is one instruction."""
    for lane, term in enumerate(terms):
        sums[at + lane] += term


def prefetch(array: Any, at: int) -> None:
    """Tell the processor that an entry of a flat array will soon be read."""


def latest(flags: Ints, at: int) -> int:
    """An entry that another thread may be changing, and with it all that the thread wrote before."""
    return int(flags[at])


def swap_if(flags: Ints, at: int, expected: int, new: int) -> bool:
    """Replace an entry if it has the expected value, and say if it did. Compiled, it is one indivisible step."""
    if is_expected := bool(flags[at] == expected):
        flags[at] = new
    return is_expected


def _address(context: Any, builder: Any, array_type: Any, array: Any, at: Any) -> Any:
    view = context.make_array(array_type)(context, builder, array)
    return cgutils.get_item_pointer(
        context, builder, array_type, view, [at], boundscheck=context.enable_boundscheck
    )


def _lowest_bit(typing: Any, word: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.uint64), build


def _highest_bit(typing: Any, word: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sub(ir.IntType(64)(63), builder.ctlz(arguments[0], cgutils.true_bit))

    return types.int64(types.uint64), build


def _add_together(typing: Any, sums: Any, at: Any, terms: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        added = ir.Constant(ir.VectorType(ir.DoubleType(), len(terms)), ir.Undefined)
        for lane, term in enumerate(cgutils.unpack_tuple(builder, arguments[2])):
            added = builder.insert_element(added, term, ir.IntType(32)(lane))
        address = builder.bitcast(_address(context, builder, sums, *arguments[:2]), added.type.as_pointer())
        builder.store(builder.fadd(builder.load(address, typ=added.type, align=8), added), address, align=8)
        return context.get_dummy_value()

    return types.none(sums, types.intp, terms), build


def _prefetch(typing: Any, array: Any, at: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(_address(context, builder, array, *arguments), cgutils.voidptr_t)
        for_reading, keep_cached, is_data = (ir.IntType(32)(flag) for flag in (0, 3, 1))
        flags = [for_reading, keep_cached, is_data]
        shape = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
        builder.call(
            cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0"), [address, *flags]
        )
        return context.get_dummy_value()

    return types.none(array, types.intp), build


def _latest(typing: Any, flags: Any, at: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(
            _address(context, builder, flags, *arguments), "acquire", 8, typ=ir.IntType(64)
        )

    return types.int64(flags, types.intp), build


def _swap_if(typing: Any, flags: Any, at: Any, expected: Any, new: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, flags, *arguments[:2])
        return builder.extract_value(builder.cmpxchg(address, *arguments[2:], "seq_cst"), 1)

    return types.boolean(flags, types.intp, types.int64, types.int64), build


def _compile_as(plain: Any, instruction: Any) -> None:
    built = intrinsic(instruction)
    overload(plain, strict=False, jit_options={"forceinline": True, **CALLEE_OPTIONS})(
        lambda *_: lambda *arguments: built(*arguments)
    )


_compile_as(lowest_bit, _lowest_bit)
_compile_as(highest_bit, _highest_bit)
_compile_as(add_together, _add_together)
_compile_as(prefetch, _prefetch)
_compile_as(latest, _latest)
_compile_as(swap_if, _swap_if)
