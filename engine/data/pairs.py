"""A handful of (x, y) pairs as text, and as a worked example."""

import re

from engine.common.arrays import as_floats
from engine.common.errors import InputError
from engine.data.by_hand import typed_example
from engine.data.dataset import Dataset, Schema, Task, check_spread
from engine.data.drawing import Drawing
from engine.data.features import Feature
from engine.data.source import Source
from engine.tables.numbers import plain_number

MOST_PAIRS, _MOST_CLASSES, _LONGEST_NAME, _LARGEST = 50, 10, 40, 1e15
# The first that gives two cells is the one meant. A bare comma comes last, since it may be a decimal one.
_SEPARATORS = r"\t+", r";", r",\s+|\s+,", r"\s+", r","
_BETWEEN_BRACKETS = re.compile(r"[)\]]\s*[,;]?\s*[(\[]")
_CLASS_CODES: dict[tuple[float, ...], tuple[str, ...]] = {(0.0, 1.0): ("0", "1"), (-1.0, 1.0): ("−1", "+1")}


def read_pairs(text: str, task: Task | None = None) -> Drawing:
    """One pair on each line or in each pair of brackets, perhaps under two names.

    Without a task, y is a class if it is words, 0 and 1, or −1 and +1.
    """
    lines = [line.strip(" \t()[]") for line in _BETWEEN_BRACKETS.sub("\n", text).splitlines() if line.strip()]
    if len(lines) > MOST_PAIRS + 1:
        raise _too_many()
    rows, names = [_cells(line) for line in lines], ["x", "y"]
    if rows and plain_number(rows[0][0]) is None and plain_number(rows[0][1]) is None:
        names = [name[:_LONGEST_NAME] for name in rows.pop(0)]
    if len(rows) > MOST_PAIRS:
        raise _too_many()
    if len(rows) < 2:
        raise InputError("Type at least two pairs, one on each line, such as 1, 6.")
    if names[0] == names[1]:
        raise InputError("The two columns need different names.")
    x = _numbers([row[0] for row in rows], names[0])
    if len(set(x)) == 1:
        raise InputError(f"Every {names[0]} is the same, so no tree could split the pairs.")
    y, classes = _outcomes([row[1] for row in rows], names[1], task)
    schema = Schema("classification" if classes else "regression", (Feature(names[0]),), names[1], classes)
    check_spread(Dataset.from_columns(schema, as_floats([x]), as_floats(y)))
    return typed_example(schema, as_floats(x), as_floats(y))


def write_pairs(source: Source) -> str:
    """What `read_pairs` would take. Empty unless the source is a handful of points over one quantity."""
    if not isinstance(source, Drawing) or source.feature_count > 1 or not 0 < len(source) <= MOST_PAIRS:
        return ""
    schema = source.schema
    y = [schema.class_names[int(y)] if schema.classes else f"{y:.15g}" for y in source.outcome]
    pairs = [
        (schema.feature_names[0], schema.target),
        *zip(map("{:.15g}".format, source.columns[0]), y, strict=True),
    ]
    return "\n".join(map(", ".join, pairs))


def _too_many() -> InputError:
    return InputError(f"Up to {MOST_PAIRS} pairs can be worked by hand. For more, open them as a table.")


def _cells(line: str) -> list[str]:
    for separator in _SEPARATORS:
        cells = [cell.strip() for cell in re.split(separator, line)]
        if len(cells) == 2 and all(cells):
            return cells
    raise InputError(f"{line[:_LONGEST_NAME]!r} is not a pair. Give one x and one y, such as 1, 6.")


def _numbers(texts: list[str], name: str) -> list[float]:
    numbers = []
    for at, text in enumerate(texts, 1):
        if (number := plain_number(text)) is None or abs(number) >= _LARGEST:
            fault = "not a number" if number is None else "too large"
            raise InputError(f"In pair {at}, {name} is {text[:_LONGEST_NAME]!r}, which is {fault}.")
        numbers.append(number)
    return numbers


def _outcomes(texts: list[str], name: str, task: Task | None) -> tuple[list[float], tuple[str, ...]]:
    """Each pair's number or class index, and the classes."""
    is_word = [plain_number(text) is None for text in texts]
    if task != "regression" and (all(is_word) or (task and any(is_word))):
        classes = tuple(sorted(set(texts)))
        indices = [float(classes.index(text)) for text in texts]
    else:
        numbers = _numbers(texts, name)
        values = tuple(sorted(set(numbers)))
        if task == "regression" or (task is None and values not in _CLASS_CODES):
            return numbers, ()
        classes = _CLASS_CODES.get(values) or tuple(f"{value:.15g}" for value in values)
        indices = [float(values.index(number)) for number in numbers]
    if not 2 <= len(classes) <= _MOST_CLASSES:
        raise InputError(f"It takes 2 to {_MOST_CLASSES} classes, but {name} has {len(classes)}.")
    return indices, classes
