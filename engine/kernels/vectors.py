"""Eight numbers at a time. In plain Python a vector is a numpy array; compiled, it lives in the processor's registers.

Vectors take + − × /, > and ≥, with each other or with a number, and masks take &. Processors with narrower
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

from engine.common.arrays import Flags, Floats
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
_WORDS, _HALF_WORDS = (ir.VectorType(ir.IntType(bits), WIDTH) for bits in (64, 32))
register_model(_Register)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.shape))


def _picked(builder: Any, first: Any, second: Any, places: Any) -> Any:
    """The entries at these places of the two vectors, laid end to end."""
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), WIDTH)(list(places)))


def _as_vector(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(_VECTOR.shape(ir.Undefined), value, ir.IntType(32)(0))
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


def _evens(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _picked(builder, arguments[0], arguments[1], range(0, 2 * WIDTH, 2))


@compiled_as(_evens, lambda first, second: _VECTOR(first, second))
def evens(first: Vector, second: Vector) -> Vector:
    """Every other entry of the two, laid end to end."""
    return np.concatenate([first[::2], second[::2]])


def _running_sums(add: Callable[[Any, Any, Any], Any], context: Any, builder: Any, _: Any, given: Any) -> Any:
    sums, previous = given
    for step in (1, 2, 4):
        # Turning the vector round and adding under a mask is much quicker on some processors than shifting in zeros.
        turned = _picked(builder, sums, sums, ((place - step) % WIDTH for place in range(WIDTH)))
        is_added = _MASK.shape([place >= step for place in range(WIDTH)])
        sums = builder.select(is_added, add(builder, sums, turned), sums)
    return add(builder, sums, _picked(builder, previous, previous, [WIDTH - 1] * WIDTH))


@compiled_as(partial(_running_sums, ir.IRBuilder.fadd), lambda vector, previous: _VECTOR(vector, previous))
def running_sums(vector: Vector, previous: Vector) -> Vector:
    """They go on from the last of the `previous` sums."""
    return np.asarray(np.cumsum(vector) + previous[-1])


def _add_words(builder: Any, first: Any, second: Any) -> Any:
    return builder.bitcast(
        builder.add(builder.bitcast(first, _WORDS), builder.bitcast(second, _WORDS)), first.type
    )


@compiled_as(partial(_running_sums, _add_words), lambda vector, previous: _VECTOR(vector, previous))
def running_word_sums(vector: Vector, previous: Vector) -> Vector:
    """The same, of the entries' bits as whole numbers."""
    return np.asarray(np.cumsum(vector.view(np.int64)) + previous.view(np.int64)[-1]).view(np.float64)


def _halves(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    words = builder.bitcast(arguments[0], _WORDS)
    halves = (builder.trunc(each, _HALF_WORDS) for each in (words, builder.lshr(words, _WORDS([32] * WIDTH))))
    numbers = [builder.sitofp(each, _VECTOR.shape) for each in halves]
    return context.make_tuple(builder, signature.return_type, numbers)


@compiled_as(_halves, lambda vector: types.UniTuple(_VECTOR, 2)(vector))
def halves(vector: Vector) -> tuple[Vector, Vector]:
    """The whole numbers in the low and in the high 32 bits of each entry."""
    words = vector.view(np.int64)
    return 1.0 * (words << 32 >> 32), 1.0 * (words >> 32)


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
_allow(operator.and_, _MASK, ir.IRBuilder.and_)
