"""Processor instructions that numba does not expose, each behind the plain Python that it stands for."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from engine.common.arrays import Codes, Floats, Ints
from engine.kernels.compiled import Function

FEW_CODES = 16
_ANY_ARGUMENTS = ((types.VarArg(types.Any),),)


def compiled_as(
    build: Callable[..., Any], signature: Callable[..., Any], accepted: Sequence[Any] = _ANY_ARGUMENTS
) -> Callable[[Function], Function]:
    """In compiled code, a call of the function becomes what `build` writes. `signature` gives its types."""

    def register(function: Function) -> Function:
        type_callable(function)(lambda _: signature)
        for arguments in accepted:
            lower_builtin(function, *arguments)(build)
        return function

    return register


def address_in(context: Any, builder: Any, signature: Any, array: Any, at: Any, argument: int = 0) -> Any:
    """Of an entry of the array that is this argument of a call."""
    kind = signature.args[argument]
    view = context.make_array(kind)(context, builder, array)
    return cgutils.get_item_pointer(
        context, builder, kind, view, [at], boundscheck=context.enable_boundscheck
    )


def _lowest_bit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.cttz(arguments[0], cgutils.true_bit)


@compiled_as(_lowest_bit, lambda word: types.int64(types.uint64))
def lowest_bit(word: np.uint64) -> int:
    """The position of the lowest bit that is set."""
    return (int(word) & -int(word)).bit_length() - 1


def _highest_bit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.sub(ir.IntType(64)(63), builder.ctlz(arguments[0], cgutils.true_bit))


@compiled_as(_highest_bit, lambda word: types.int64(types.uint64))
def highest_bit(word: np.uint64) -> int:
    """The place of the highest bit that is set."""
    return int(word).bit_length() - 1


def _count_bits(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.ctpop(arguments[0])


@compiled_as(_count_bits, lambda word: types.int64(types.uint64))
def count_bits(word: np.uint64) -> int:
    return int(word).bit_count()


def _add_together(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    terms = cgutils.unpack_tuple(builder, arguments[2])
    added = ir.Constant(ir.VectorType(ir.DoubleType(), len(terms)), ir.Undefined)
    for lane, term in enumerate(terms):
        added = builder.insert_element(added, term, ir.IntType(32)(lane))
    address = builder.bitcast(
        address_in(context, builder, signature, *arguments[:2]), added.type.as_pointer()
    )
    builder.store(builder.fadd(builder.load(address, typ=added.type, align=8), added), address, align=8)


@compiled_as(_add_together, lambda sums, at, terms: types.none(sums, types.intp, terms))
def add_together(sums: Floats, at: int, terms: tuple[float, ...]) -> None:
    """Add two or four terms to as many neighbouring sums; compiled, it is one instruction."""
    for lane, term in enumerate(terms):
        sums[at + lane] += term


def _eight_bytes(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = builder.bitcast(
        address_in(context, builder, signature, *arguments), ir.IntType(64).as_pointer()
    )
    return builder.load(address, typ=ir.IntType(64), align=1)


@compiled_as(_eight_bytes, lambda array, at: types.uint64(array, types.intp))
def eight_bytes(array: Any, at: int) -> np.uint64:
    """As one word, the first byte lowest. Memory must go on for that long, even if the array does not."""
    return np.uint64(int.from_bytes(array[at : at + 8].tobytes(), "little"))


def _places_below(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    codes, code = arguments
    shape, zero = ir.VectorType(code.type, FEW_CODES), ir.IntType(32)(0)
    address = address_in(context, builder, signature, codes, ir.IntType(64)(0))
    loaded = builder.load(builder.bitcast(address, shape.as_pointer()), typ=shape, align=2)
    first = builder.insert_element(shape(ir.Undefined), code, zero)
    repeated = builder.shuffle_vector(first, first, ir.VectorType(zero.type, FEW_CODES)(None))
    are_below = builder.bitcast(builder.icmp_signed("<", loaded, repeated), ir.IntType(FEW_CODES))
    return builder.zext(are_below, ir.IntType(64))


@compiled_as(_places_below, lambda codes, code: types.uint64(codes, types.uint16))
def places_below(codes: Codes, code: Any) -> np.uint64:
    """A bit for each of the first FEW_CODES entries that is less than this code."""
    return np.uint64(sum(1 << at for at in range(FEW_CODES) if codes[at] < code))


def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = builder.bitcast(address_in(context, builder, signature, *arguments), cgutils.voidptr_t)
    for_reading, keep_cached, is_data = (ir.IntType(32)(flag) for flag in (0, 3, 1))
    flags = [for_reading, keep_cached, is_data]
    shape = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
    builder.call(cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0"), [address, *flags])


@compiled_as(_prefetch, lambda array, at: types.none(array, types.intp))
def prefetch(array: Any, at: int) -> None:
    """Tell the processor that an entry of a flat array will soon be read."""


def _touch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = builder.bitcast(address_in(context, builder, signature, *arguments), cgutils.voidptr_t)
    builder.load_atomic(address, "monotonic", 1, typ=ir.IntType(8))  # a plain load would be optimised away


@compiled_as(_touch, lambda array, at: types.none(array, types.intp))
def touch(array: Any, at: int) -> None:
    """Read an entry into the cache. The processor may ignore a long run of prefetches, but not this."""


def _latest(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = address_in(context, builder, signature, *arguments)
    return builder.load_atomic(address, "acquire", 8, typ=ir.IntType(64))


@compiled_as(_latest, lambda flags, at: types.int64(flags, types.intp))
def latest(flags: Ints, at: int) -> int:
    """An entry that another thread may be changing, and with it all that the thread wrote before."""
    return int(flags[at])


def _swap_if(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = address_in(context, builder, signature, *arguments[:2])
    return builder.extract_value(builder.cmpxchg(address, *arguments[2:], "seq_cst"), 1)


@compiled_as(
    _swap_if, lambda flags, at, expected, new: types.boolean(flags, types.intp, types.int64, types.int64)
)
def swap_if(flags: Ints, at: int, expected: int, new: int) -> bool:
    """Replace an entry if it has the expected value, and say if it did. Compiled, it is one indivisible step."""
    if is_expected := bool(flags[at] == expected):
        flags[at] = new
    return is_expected
