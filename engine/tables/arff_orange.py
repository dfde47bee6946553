"""Formats that declare their columns: Weka's ARFF and Orange's tab files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import islice, tee, zip_longest

from engine.common.errors import InputError
from engine.tables.header import Row, unique_names
from engine.tables.limits import MAX_ROWS

_ARFF_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|[{}]|[^\s,{}%]+""")
_ARFF_TYPES = ("numeric", "real", "integer", "string", "date", "{")
_JAVA_DATE = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "EEEE": "%A", "EEE": "%a"}
_JAVA_DATE |= {"M": "%m", "d": "%d", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p"}
_JAVA_DATE |= {"Z": "%z", "X": "%z", "z": "%Z"}
_ORANGE_TYPE = re.compile("c|continuous|d|discrete|s|string|text|t|time")
_ORANGE_FLAG = re.compile(r"c|class|m|meta|i|ignore|w|weight|.+=.*")
_ORANGE_PREFIX = re.compile(r"([cmi]?)([CDST]?)(?<=.)#(.+)")


@dataclass
class Declaration:
    """What a file says about its columns."""

    names: list[str] = field(default_factory=list)
    labels: dict[str, list[str]] = field(default_factory=dict)  # of each category, as far as they are listed
    target: str | None = None
    weight: str | None = None
    ignored: tuple[str, ...] = ()
    skipped: list[int] = field(default_factory=list)  # lines above it


def is_arff(head: list[str]) -> bool:
    first = next((line for line in map(str.strip, head) if line and not line.startswith("%")), None)
    return head[0].startswith("%") if first is None else bool(re.match(r"@relation\b", first, re.I))


def read_arff(lines: Iterator[str]) -> tuple[Declaration, Iterator[Row]]:
    lines, ahead = tee(lines)
    ahead = islice(ahead, 2 * MAX_ROWS)  # these are held in memory, and more rows are refused anyway
    has_weights = any("}" in line and _arff_weight(_arff_tokens(line)) for line in ahead)
    rows = ((number, tokens) for number, line in enumerate(lines, 1) if (tokens := _arff_tokens(line)))
    attributes: list[list[str]] = []
    for line, (keyword, *tokens) in rows:
        if keyword.lower() == "@data" and attributes:
            declared, date_formats = _arff_header(attributes, has_weights)
            return declared, (_arff_row(*row, declared, date_formats) for row in rows)
        if keyword.lower() == "@relation":
            continue
        if keyword.lower() != "@attribute" or len(tokens) < 2 or tokens[1].lower() not in _ARFF_TYPES:
            raise InputError(
                f"Line {line} is not an ARFF attribute of type numeric, nominal, string or date."
            )
        attributes.append([*map(_unquoted, tokens)])
    raise InputError("The file begins like ARFF, but has no line @data.")


def orange_header(head: list[Row]) -> tuple[Declaration, int] | None:
    """Names, types and flags, in three rows or as in cD#name; and how many rows they take."""
    rows = [[cell.strip() for cell in cells] for _, cells in head]
    filled = [at for at, cells in enumerate(rows) if any(cells)]
    # A typed column that is flagged as the class is plain enough to be known under a title, or among other oddities.
    for names, types, flags in zip(filled, filled[1:], filled[2:], strict=False):
        columns = list(zip_longest(rows[names], rows[types], rows[flags], fillvalue=""))
        typed = [flag for _, kind, flag in columns if _ORANGE_TYPE.fullmatch(kind)]
        if "class" in typed and 2 * len(typed) > len(rows[names]):
            return replace(_orange(columns), skipped=[head[at][0] for at in filled if at < names]), flags + 1
    return _leading_orange_header(rows[:3])


def _leading_orange_header(rows: list[list[str]]) -> tuple[Declaration, int] | None:
    if not rows:
        return None
    prefixed = [_ORANGE_PREFIX.fullmatch(name) for name in rows[0]]
    if any(match and match[1] for match in prefixed) or (len(prefixed) > 1 and all(prefixed)):
        parts = zip(prefixed, rows[0], strict=True)
        return _orange([(at[3], at[2].lower(), at[1]) if at else (name, "", "") for at, name in parts]), 1
    if len(rows) < 3 or len(rows[0]) < max(2, len(rows[1]), len(rows[2])):
        return None
    types, flags = rows[1], _orange_words(" ".join(rows[2]))
    has_types = all(_ORANGE_TYPE.fullmatch(kind) or not kind or " " in kind for kind in types)
    has_flags = all(map(_ORANGE_FLAG.fullmatch, flags))
    # A table of single letters could pass for types and flags, but would have a letter in every cell.
    is_clear = "" in rows[2] or len(rows[2]) < len(rows[0]) or any(len(flag) > 1 for flag in flags)
    if has_types and has_flags and is_clear and ("class" in flags or any(map(_ORANGE_TYPE.fullmatch, types))):
        return _orange(list(zip_longest(*rows, fillvalue=""))), 3
    return None


def _orange(columns: Sequence[tuple[str, ...]]) -> Declaration:
    while not any(columns[-1]):  # each line ends with a tab
        columns = columns[:-1]
    declared = Declaration(unique_names([name for name, _, _ in columns]))
    for name, (_, kind, flags) in zip(declared.names, columns, strict=True):
        roles = {flag[0] for flag in _orange_words(flags) if "=" not in flag and _ORANGE_FLAG.fullmatch(flag)}
        if " " in kind or kind in ("d", "discrete", "s", "string", "text"):
            declared.labels[name] = _orange_words(kind) if " " in kind else []
        if "c" in roles and declared.target is None:
            declared.target = name
        elif roles:  # a second class is an outcome too, and so no feature
            declared.ignored += (name,)
            declared.weight = name if "w" in roles else declared.weight
    return declared


def _orange_words(text: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) ", text) if word]


def _arff_header(attributes: list[list[str]], has_weights: bool) -> tuple[Declaration, dict[int, str]]:
    declared, date_formats = Declaration(unique_names([name for name, *_ in attributes])), {}
    for at, (name, (_, kind, *details)) in enumerate(zip(declared.names, attributes, strict=True)):
        if kind.lower() in ("{", "string"):
            declared.labels[name] = details[:-1]
        elif kind.lower() == "date" and details:
            date_formats[at] = _date_format(details[0])
        if (declared.target or "").lower() != "class":  # or else Weka predicts the last attribute
            declared.target = None if kind.lower() == "string" else name
    if has_weights:
        declared.names = unique_names([*declared.names, "row weight"])
        declared.weight = declared.names[-1]
        declared.ignored = (declared.weight,)
    return declared, date_formats


def _arff_weight(tokens: list[str]) -> str | None:
    """As in {2.5} at the end of a row."""
    is_weighted = len(tokens) > 3 and tokens[-3] == "{" and not tokens[0].startswith("@")
    return tokens[-2] if is_weighted else None


def _arff_tokens(line: str) -> list[str]:
    tokens = _ARFF_TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _unquoted(token: str) -> str:
    if token[0] not in "'\"" or token[0] != token[-1]:
        return token
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], token[1:-1])


def _arff_row(line: int, tokens: list[str], declared: Declaration, date_formats: dict[int, str]) -> Row:
    weight, names = _arff_weight(tokens), declared.names[:-1] if declared.weight else declared.names
    tokens = tokens[:-3] if weight else tokens
    cells = ["" if token == "?" else _unquoted(token) for token in tokens]
    try:
        if tokens[0] == "{":  # a sparse row leaves out zeros, and a category's zero is its first label
            given = dict(zip(map(int, cells[1:-1:2]), cells[2:-1:2], strict=True))
            cells = [given.pop(at, (declared.labels.get(name) or "0")[0]) for at, name in enumerate(names)]
            if given or tokens[-1] != "}":
                raise ValueError("it is cut short, or names an attribute that does not exist")
        if declared.weight and len(cells) != len(names):
            raise ValueError(f"it has {len(cells)} values, not {len(names)}")
        for at, date_format in date_formats.items():
            if at < len(cells) and cells[at]:
                cells[at] = datetime.strptime(cells[at], date_format).isoformat()
    except (ValueError, re.error) as error:
        raise InputError(f"Line {line} does not fit the ARFF attributes: {str(error)[:200]}.") from error
    return line, [*cells, weight or "1"] if declared.weight else cells


def _date_format(java: str) -> str:
    def translated(part: re.Match[str]) -> str:
        return part[1] or _JAVA_DATE.get(part[0]) or _JAVA_DATE.get(part[2], part[0])

    return re.sub(r"'([^']+)'|([A-Za-z])\2*", translated, java)
