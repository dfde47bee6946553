"""The keys of a lesson file, and messages that say where a mistake is and what was expected."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from engine.common.errors import InputError

MOST_BYTES = 30_000
_LONGEST_ROW = 1_000  # tomllib's time and memory grow with the square of a dotted key's length
_PLAIN = r"^[^\x00-\x09\x0b-\x1f\x7f-\x9f]+$"
_Line = Annotated[str, Meta(max_length=200, pattern=_PLAIN)]
_Prose = Annotated[str, Meta(max_length=700, pattern=_PLAIN)]
_File = TypeVar("_File", bound=Struct)
_PROSE_KEYS = ("answer", "holds", "try", "feedback", "say", "result")
_LIST_KEYS = ("guess", "step", "expect", "look", "controls", "pins", "map_features")
_WORDS = {
    r"`str` matching regex .*": "plain text, neither empty nor with control characters",
    r"`str` of length <= (\d+)": r"at most \1 characters",
    r"`array` of length <= (\d+)": r"at most \1",
    r"`str.*?`": "some text in quotes",
    r"got `(int|float)`": "got a number",
    r"`int.*?`": "a whole number",
    r"`bool`": "true or false",
    r"`array.*?`": "a list",
    r"`object.*?`": "a table of keys and values",
    r"Object missing required field `(.*)`": r"the key '\1' is missing",
    ", got": ", not",
    "^Expected": "expected",
}


class Heading(Struct, forbid_unknown_fields=True):
    """Of a chapter."""

    title: _Line
    summary: _Line = ""


class Guess(Struct, frozen=True, forbid_unknown_fields=True):
    text: _Line
    feedback: _Prose
    is_right: bool = field(default=False, name="right")


class WrittenStep(Struct, forbid_unknown_fields=True):
    """Where a key is None, the step before decides."""

    say: _Prose
    result: _Prose = ""
    expect: Annotated[tuple[_Line, ...], Meta(max_length=10)] = ()
    look: Annotated[tuple[_Line, ...], Meta(max_length=4)] = ()
    controls: Annotated[tuple[_Line, ...], Meta(max_length=8)] | None = None
    data: _Line | None = None
    split: _Line | None = None
    table_defaults: bool = False
    settings: dict[str, Any] = field(default_factory=dict, name="set")
    tune: bool = False
    tab: _Line | None = None
    options: dict[str, Any] = field(default_factory=dict)
    position: int | None = None
    pins: list[dict[str, Any]] | None = None
    open_test: bool = False


class LessonTexts(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    title: _Line
    claim: _Line
    question: _Line
    guesses: Annotated[tuple[Guess, ...], Meta(max_length=5)] = field(name="guess")
    answer: _Prose
    holds: _Prose
    to_try: _Prose = field(name="try")
    takeaway: _Line = ""
    seed: Annotated[int, Meta(ge=0, le=10**9)] = 100


class WrittenLesson(LessonTexts, frozen=True):
    steps: Annotated[tuple[WrittenStep, ...], Meta(max_length=12)] = field(name="step")


def decode(content: bytes, kind: type[_File]) -> _File:
    if len(content) > MOST_BYTES:
        raise InputError(f"a lesson may have at most {MOST_BYTES:,} bytes.")
    for number, row in enumerate(content.split(b"\n"), 1):
        if len(row) > _LONGEST_ROW:
            raise InputError(f"line {number}: expected at most {_LONGEST_ROW:,} bytes on a line.")
    try:
        return msgspec.convert(_tidied(tomllib.loads(content.decode("utf-8-sig"))), kind)
    except msgspec.ValidationError as error:
        raise _in_plain_words(error, kind) from None
    except UnicodeDecodeError:
        raise InputError("this is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise InputError("its brackets are nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"this is not valid TOML: {error}.") from None


@contextmanager
def at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def one_of(kind: str, known: Collection[str], name: str) -> str:
    if name not in known:
        raise InputError(_unknown(kind, known, name))
    return name


def _unknown(kind: str, known: Collection[str], name: str) -> str:
    close = difflib.get_close_matches(name[:40], list(known), 1, 0.75)
    advice = f"Did you mean {close[0]!r}?" if close else f"Expected one of {', '.join(known)}."
    return f"there is no {kind} named {name[:40]!r}. {advice}"


def _tidied(value: Any, key: str = "") -> Any:
    """Lines are joined, a blank line in prose starts a paragraph, and one item needs no brackets."""
    if key in _LIST_KEYS and not isinstance(value, list):
        value = [value]
    if isinstance(value, dict):
        return {name: _tidied(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_tidied(item) for item in value]
    if not isinstance(value, str):
        return value
    paragraphs = re.split(r"\n\s*\n", value.strip()) if key in _PROSE_KEYS else [value]
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)


def _in_plain_words(error: msgspec.ValidationError, kind: type[Struct]) -> InputError:
    """A path such as $.step[0].say becomes "step 1: say"."""
    problem, _, path = str(error).partition(" - at `$")
    places = [f"{key} {int(n) + 1}" if n else key for key, n in re.findall(r"\.(\w+)(?:\[(\d+)\])?", path)]
    if key := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        table = Guess if path.startswith(".guess") else WrittenStep if path else kind
        return InputError(": ".join([*places, _unknown("key", table.__struct_encode_fields__, key[1])]))
    for pattern, words in _WORDS.items():
        problem = re.sub(pattern, words, problem)
    return InputError(": ".join([*places, problem]) + ".")
