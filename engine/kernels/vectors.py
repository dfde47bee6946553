"""Eight numbers at a time. In plain Python a vector is a numpy array; compiled, it lives in the processor's registers.

Vectors take + − × /, > and ≥, with each other or with a number. Processors with narrower
registers use several, and get the same bits.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from engine.common.arrays import Flags, Floats, Rows
from engine.kernels.instructions import address_in, compiled_as

WIDTH = 8
Vector = Floats
Mask = Flags


class _Register(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, element: Any) -> None:
        super().__init__(name)
        self.element = element

    @property
    def shape(self) -> Any:
        return ir.VectorType(self.element(), WIDTH)


def _bit() -> Any:
    return ir.IntType(1)


_VECTOR, _MASK = _Register("vector", ir.DoubleType), _Register("mask", _bit)
_WORDS = ir.VectorType(ir.IntType(64), WIDTH)
register_model(_Register)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.shape))


def _picked(builder: Any, first: Any, second: Any, places: Any) -> Any:
    """The entries at these places of the two vectors, laid end to end."""
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), WIDTH)(list(places)))


def _as_vector(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(ir.VectorType(value.type, WIDTH)(ir.Undefined), value, ir.IntType(32)(0))
    return _picked(builder, first, first, [0] * WIDTH)


def _vector_at(context: Any, builder: Any, signature: Any, array: Any, at: Any) -> Any:
    address_in(
        context, builder, signature, array, builder.add(at, at.type(WIDTH - 1))
    )  # if bounds are checked
    return builder.bitcast(address_in(context, builder, signature, array, at), _VECTOR.shape.as_pointer())


def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(_vector_at(context, builder, signature, *arguments), typ=_VECTOR.shape, align=8)


@compiled_as(_load, lambda array, at: _VECTOR(array, types.intp))
def load(array: Floats, at: int) -> Vector:
    return array[at : at + WIDTH].copy()


def _gather(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (array, rows, at), kind = arguments, context.get_data_type(signature.args[0].dtype)
    vector = ir.VectorType(kind, WIDTH)(ir.Undefined)
    for place in range(WIDTH):
        row = builder.load(address_in(context, builder, signature, rows, builder.add(at, at.type(place)), 1))
        entry = builder.load(address_in(context, builder, signature, array, builder.zext(row, at.type)))
        vector = builder.insert_element(vector, entry, ir.IntType(32)(place))
    return builder.uitofp(vector, _VECTOR.shape) if isinstance(kind, ir.IntType) else vector


@compiled_as(_gather, lambda array, rows, at: _VECTOR(array, rows, types.intp))
def gather(array: Any, rows: Rows, at: int) -> Vector:
    """The floats, or the codes, for eight rows of a list."""
    return np.asarray(array[rows[at : at + WIDTH]], np.float64)


def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.store(arguments[2], _vector_at(context, builder, signature, *arguments[:2]), align=8)


@compiled_as(_store, lambda array, at, vector: types.none(array, types.intp, vector))
def store(array: Floats, at: int, vector: Vector) -> None:
    array[at : at + WIDTH] = vector


def _repeated(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _as_vector(builder, arguments[0])


@compiled_as(_repeated, lambda number: _VECTOR(types.float64))
def repeated(number: float) -> Vector:
    return np.full(WIDTH, number)


@compiled_as(lambda *_: _VECTOR.shape([float(place) for place in range(WIDTH)]), lambda: _VECTOR())
def places() -> Vector:
    return np.arange(float(WIDTH))


def _dealt(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    hands = [_picked(builder, arguments[0], arguments[1], range(first, 2 * WIDTH, 2)) for first in (0, 1)]
    return context.make_tuple(builder, signature.return_type, hands)


@compiled_as(_dealt, lambda first, second: types.UniTuple(_VECTOR, 2)(first, second))
def evens_and_odds(first: Vector, second: Vector) -> tuple[Vector, Vector]:
    """The entries at even and at odd places of the two, laid end to end."""
    both = np.concatenate([first, second])
    return both[::2], both[1::2]


def _running_sums(size: int, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """In Sklansky's order, where adding a zero leaves a sum's bits as they were."""
    (sums, carried), nothing = arguments, _VECTOR.shape([-0.0] * WIDTH)
    for step in (step for step in (2, 4) if step >= size):
        before = (at - at % step - size + at % size if at & step else WIDTH for at in range(WIDTH))
        sums = builder.fadd(sums, _picked(builder, sums, nothing, before))
    whole = _picked(builder, sums, sums, (WIDTH - size + at % size for at in range(WIDTH)))
    return context.make_tuple(
        builder, signature.return_type, [builder.fadd(each, carried) for each in (sums, whole)]
    )


def _running_sums_of(size: int) -> Callable[[Vector, Vector], tuple[Vector, Vector]]:
    @compiled_as(
        partial(_running_sums, size), lambda vector, carried: types.UniTuple(_VECTOR, 2)(vector, carried)
    )
    def running_sums(vector: Vector, carried: Vector) -> tuple[Vector, Vector]:
        """The running sums of groups of entries, on top of those `carried`; and what to carry to the next."""
        sums = np.cumsum(vector.reshape(-1, size), axis=0).ravel() + carried
        return sums, np.resize(sums[-size:], WIDTH)

    return running_sums


running_pair_sums, running_four_sums = _running_sums_of(2), _running_sums_of(4)


def _low_and_high(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The quickest conversion: a whole number that is set in the low bits of the float 2⁵² adds itself to it."""
    words, bits, one = (
        builder.bitcast(arguments[0], _WORDS),
        _as_vector(builder, arguments[1]),
        _WORDS([1] * WIDTH),
    )
    power = builder.bitcast(_VECTOR.shape([2.0**52] * WIDTH), _WORDS)
    low, high = builder.and_(words, builder.sub(builder.shl(one, bits), one)), builder.lshr(words, bits)
    sign = builder.lshr(_WORDS([-(2**63)] * WIDTH), bits)
    numbers = [
        builder.fsub(*(builder.bitcast(each, _VECTOR.shape) for each in (builder.xor(number, zero), zero)))
        for number, zero in ((low, power), (high, builder.or_(power, sign)))
    ]
    return context.make_tuple(builder, signature.return_type, numbers)


@compiled_as(_low_and_high, lambda vector, bits: types.UniTuple(_VECTOR, 2)(vector, types.int64))
def low_and_high(vector: Vector, bits: int) -> tuple[Vector, Vector]:
    """The whole numbers in the 12 to 52 low bits of each entry, and with their sign in the rest."""
    words = vector.view(np.int64)
    return 1.0 * (words & (1 << bits) - 1), 1.0 * (words >> bits)


def _reduced(combine: Callable[[Any, Any, Any], Any], context: Any, builder: Any, _: Any, given: Any) -> Any:
    vector = given[0]
    for step in (4, 2, 1):
        other = _picked(builder, vector, vector, (place ^ step for place in range(WIDTH)))
        vector = combine(builder, vector, other)
    return builder.extract_element(vector, ir.IntType(32)(0))


def _larger(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


@compiled_as(partial(_reduced, _larger), lambda vector: types.float64(vector))
def largest(vector: Vector) -> float:
    return float(vector.max())


@compiled_as(partial(_reduced, ir.IRBuilder.fadd), lambda vector: types.float64(vector))
def sum_of(vector: Vector) -> float:
    return float(vector.sum())


def _copy_in_order(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows, at, order, copies, *starts = arguments

    shape = ir.VectorType(context.get_data_type(signature.args[0].dtype), WIDTH)

    def address(array: Any, at: Any) -> Any:
        return builder.bitcast(address_in(context, builder, signature, array, at), shape.as_pointer())

    given, ordered = builder.load(address(rows, at), typ=shape, align=2), shape(ir.Undefined)
    order = builder.zext(builder.bitcast(order, ir.VectorType(ir.IntType(8), WIDTH)), shape)
    for place in map(ir.IntType(32), range(WIDTH)):
        entry = builder.extract_element(given, builder.extract_element(order, place))
        ordered = builder.insert_element(ordered, entry, place)
    for start in starts:
        builder.store(ordered, address(copies, start), align=2)


@compiled_as(
    _copy_in_order,
    lambda rows, at, order, copies, first, second: types.none(
        rows, types.intp, order, copies, types.intp, types.intp
    ),
)
def copy_in_order(rows: Rows, at: int, order: np.uint64, copies: Rows, first: int, second: int) -> None:
    """Copy eight rows to two places, in the order of a word's bytes."""
    copies[first : first + WIDTH] = copies[second : second + WIDTH] = rows[at:][
        np.array([order]).view(np.uint8)
    ]


def _where(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.select(*arguments)


@compiled_as(_where, lambda mask, chosen, other: _VECTOR(mask, chosen, other))
def where(mask: Mask, chosen: Vector, other: Vector) -> Vector:
    return np.where(mask, chosen, other)


def _bits_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.zext(builder.bitcast(arguments[0], ir.IntType(WIDTH)), ir.IntType(64))


@compiled_as(_bits_of, lambda mask: types.uint64(mask))
def bits_of(mask: Mask) -> np.uint64:
    """The first entry is the lowest bit."""
    return np.uint64(np.packbits(mask, bitorder="little")[0])


def _allow(operation: Any, result: _Register, build: Callable[[Any, Any, Any], Any]) -> None:
    def signature(*operands: Any) -> Any:
        if any(isinstance(operand, _Register) for operand in operands):
            return result(*(each if isinstance(each, _Register) else types.float64 for each in operands))
        return None

    def lowered(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return build(builder, *(_as_vector(builder, argument) for argument in arguments))

    pairs = (_Register, _Register), (_Register, types.float64), (types.float64, _Register)
    compiled_as(lowered, lambda first, second: signature(first, second), pairs)(operation)


_allow(operator.add, _VECTOR, ir.IRBuilder.fadd)
_allow(operator.sub, _VECTOR, ir.IRBuilder.fsub)
_allow(operator.mul, _VECTOR, ir.IRBuilder.fmul)
_allow(operator.truediv, _VECTOR, ir.IRBuilder.fdiv)
_allow(operator.gt, _MASK, lambda builder, first, second: builder.fcmp_ordered(">", first, second))
_allow(operator.ge, _MASK, lambda builder, first, second: builder.fcmp_ordered(">=", first, second))
