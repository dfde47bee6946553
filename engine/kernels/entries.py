"""Calling compiled code by its address, with its arguments laid out in memory. Plain Python has no use for it."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from engine.kernels.instructions import compiled_as

MOST_WORDS = 768  # of one call's arguments
_WORD, _WORDS = ir.IntType(64), types.Tuple([types.CPointer(types.int64), types.int64])


def entry_to(function: Any, takes_part: bool = False) -> Callable[[tuple[Any, ...]], int]:
    """A function that gives the address at which `fails` can call this one, with arguments of the given types."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        entry = ir.Function(builder.module, _entry_type(context), builder.module.get_unique_name("entry"))
        entry.linkage, inside = "internal", ir.IRBuilder(entry.append_basic_block())
        address, *part = context.call_conv.get_arguments(entry)[: 3 if takes_part else 1]
        arguments = inside.load(inside.inttoptr(address, given[0].type.as_pointer()), typ=given[0].type)
        typing, kinds = context.typing_context, (*[types.int64] * len(part), *signature.args[0])
        callee = typing.resolve_value_type(function)
        call = context.get_function(callee, typing.resolve_function_type(callee, kinds, {}))
        call(inside, [*part, *cgutils.unpack_tuple(inside, arguments)])
        context.call_conv.return_native_none(inside)
        return builder.ptrtoint(entry, _WORD)

    @compiled_as(build, lambda arguments: types.int64(arguments))
    def address(arguments: tuple[Any, ...]) -> int:
        raise NotImplementedError

    return address


def _entry_type(context: Any) -> Any:
    return context.call_conv.get_function_type(types.none, [types.int64] * 3)


def _words_of(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    count = context.get_abi_sizeof(given[0].type) // 8
    assert count <= MOST_WORDS
    with builder.goto_entry_block():  # numba's own way would clear it whenever the caller begins
        room = builder.alloca(given[0].type)
    builder.store(given[0], room)
    words = builder.bitcast(room, _WORD.as_pointer())
    return context.make_tuple(builder, signature.return_type, [words, _WORD(count)])


@compiled_as(_words_of, lambda arguments: _WORDS(arguments))
def words_of(arguments: tuple[Any, ...]) -> tuple[Any, int]:
    """A copy that lasts until the calling function returns, and its length."""
    raise NotImplementedError


def _fails(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    entry = builder.inttoptr(given[0], _entry_type(context).as_pointer())
    words = given[1] if given[1].type == _WORD else builder.ptrtoint(given[1], _WORD)
    status, _ = context.call_conv.call_function(
        builder, entry, types.none, [types.int64] * 3, [words, *given[2:]]
    )
    return status.is_error


@compiled_as(
    _fails, lambda entry, words, part, parts: types.boolean(types.int64, words, types.int64, types.int64)
)
def fails(entry: int, words: Any, part: int, parts: int) -> bool:
    """Call an entry with these words, or those at this address. Only a checked index can make it fail."""
    raise NotImplementedError
