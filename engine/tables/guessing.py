"""Defaults for a table nobody has described: the target, the task, each column's use and the split."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.common.errors import InputError
from engine.data.dataset import MAX_CLASSES, Task
from engine.tables import counts, subjects
from engine.tables.labels import words_of
from engine.tables.partition import Method, flag_parts
from engine.tables.table import Column, Table

Role = Literal["number", "category", "left out"]

COUNTER, IDENTIFIER = "row counter", "identifier"

_CLASS_NAMES = ("label", "class", "diagnosis", "species")
# The first are outcomes wherever they stand. The others can be features too, so the last column goes before them.
_SURE_TARGET_NAMES = ["target", "survived", "churn", "churned", "attrition", "isfraud"]
_TARGET_NAMES = [*_SURE_TARGET_NAMES, "outcome", "response", *_CLASS_NAMES, "y", "saleprice", "price"]
_QUANTITY_NAMES = {"units", "unitssold", "quantity", "qty", "demand"}
_BOOKKEEPING_NAME = re.compile(r"year|yr|quarter|month|week|w(eek)?day|day(of(week|month|year))?|hour|k?fold")
_MOSTLY_EMPTY = 0.8
_IDENTIFIER_WORDS = {"id", "uuid", "guid", "identifier", "rowid", "userid", "rownames"}
_IDENTIFIER_WORDS |= {"pid", "uid", "ptid", "patid", "subjid", "idno", "idnum", "idcode"}
_SERIAL_WORDS = {"no", "nr", "num", "number", "key", "serial", "code", "#", "phone", "ref"}
_SUBJECT_WORDS = {"customer", "client", "patient", "subject", "participant", "respondent", "person"}
_SUBJECT_WORDS |= {"student", "employee", "household", "account", "policy", "username", "subj"}
_STUDIED_WORDS, _FEWEST_STUDIED = {"subject", "subj", "patient", "participant", "respondent"}, 8
_STUDIED_WORDS |= {"volunteer", "animal", "rat", "mouse", "chick", "cow", "pig"}
_COUNTER_NAMES = {"index", "idx", "row", "unnamed0", "column1", "case", "obs", "record"}
_MEASURE_WORDS = {"age", "dose", "depth", "distance", "height", "weight", "length", "temperature", "score"}
_CALENDAR_WORDS = {"year", "yr", "quarter", "month", "week", "day", "date", "hour", "time", "period", "trend"}
_NOT_SUBJECT_WORDS = {"datetime", "income", "price", "model", "species", "type"}
_NOT_SUBJECT_WORDS |= _MEASURE_WORDS | _CALENDAR_WORDS
# Dates that describe someone or something, and do not say when its row came about.
_ATTRIBUTE_DATE = re.compile(
    r"birth|born|\bdob\b|\bb ?da(y|te)\b|geb(urt|oren)|naissance|nacimiento|built|found(ed|ing)|expir"
)
_PERIOD_NAME = re.compile(
    r"(f|fiscal|financial|calendar|survey|tax|report|reporting)?(year|yr)(month|mon|week)?"
    r"|fy|yyyymm|season|period|quarter|month|week|time"
)
# Beside these, a year is a model's.
_VEHICLE_WORDS = {"make", "mileage", "odometer", "transmission", "cylinders", "manufacturer"}
_TEXT_WORDS = {"comment", "comments", "note", "notes", "remark", "remarks", "description"}
_FLAG_NAMES = {"test", "istest", "train", "istrain", "validation", "isvalid", "isvalidation", "holdout"}
_POSITIVE = {"yes", "y", "true", "t", "ja", "oui", "positive", "pos", "present", "success", "high"}
_POSITIVE |= {"malignant", "abnormal", "sick", "disease", "defective"}
_POSITIVE |= {"spam", "fraud", "churn", "churned", "default"}
_NEGATIVE = {"no", "n", "false", "negative", "neg", "absent", "not", "non", "none", "normal", "healthy"}
_NEGATIVE |= {"benign", "control", "ham", "low", "nein"}
_FEW_LEVELS, _OFFERED_AT_EACH_END, _OLDEST = 20, 15, 130
_COLUMNS_AT_EACH_END = 60  # of a wide table, in which to look for subjects


@dataclass(frozen=True)
class Use:
    role: Role
    reason: str = ""  # why it is left out


def guess_uses(table: Table) -> dict[str, Use]:
    uses = {column.name: guess_use(column) for column in table.columns}
    first, *others = table.columns
    # Data frames are written with their index as a first column without a name.
    is_unnamed = _plain_name(first) == "unnamed0" or (
        _plain_name(first) == "column1" and not any(_plain_name(other) == "column2" for other in others)
    )
    is_index = first.is_whole and not first.missing_share and first.values.min() >= 0
    if is_unnamed and is_index and 4 * first.distinct_count > len(table):
        uses[first.name] = Use("left out", COUNTER)
    return uses


def guess_use(column: Column) -> Use:
    if reason := _reason_to_leave_out(column):
        return Use("left out", reason)
    is_coded = column.is_whole and _is_named_like(column, _IDENTIFIER_WORDS)
    return Use("category" if column.kind == "category" or is_coded else "number")


def guess_target(table: Table, uses: dict[str, Use]) -> str:
    """A column with a telling name, or else the last that could be one."""
    last = table.columns[-1]
    usable = [column for column in table.columns if _may_be_target(column, uses[column.name], column is last)]
    if not usable:
        raise InputError(f"No column of {table.name} can be a target: each is constant, empty or all labels.")
    named = {_plain_name(column): column.name for column in usable}
    if sure := [named[name] for name in _SURE_TARGET_NAMES if name in named]:
        return sure[0]
    if _plain_name(usable[-1]) in _TARGET_NAMES:
        return usable[-1].name
    if any(map(counts.is_named_as_exposure, table.columns)) and not named.keys() & _TARGET_NAMES:
        claims = [column for column in usable if counts.is_claims_column(column)]
        *others, last = usable
        if len(claims) == 1 and not guess_exposure(table, uses, last.name):
            return claims[0].name
        if others and guess_exposure(table, uses, others[-1].name) == last.name:
            return others[-1].name
    if table.find("x"):  # then y is as likely to be a coordinate
        named.pop("y", None)
    if "price" in named and "sales" in named:  # beside what was sold, a price is as likely to be a cause
        named["price"] = named["sales"]
    elif named.keys() & _QUANTITY_NAMES:
        named.pop("price", None)
    others = [column for column in usable if not _is_unlikely_target(column)]
    return next((named[name] for name in _TARGET_NAMES if name in named), (others or usable)[-1].name)


def possible_targets(table: Table) -> list[str]:
    """The columns that could be predicted. Of a wide table, those near either end."""
    return [
        column.name
        for column in dict.fromkeys(
            table.columns[:_OFFERED_AT_EACH_END] + table.columns[-_OFFERED_AT_EACH_END:]
        )
        if guess_use(column).role != "left out" and column.distinct_count > 1
        if column.kind != "category" or column.distinct_count <= MAX_CLASSES
    ]


def guess_task(target: Column) -> Task:
    distinct = target.distinct_count
    most = MAX_CLASSES if _is_named_like(target, {*_CLASS_NAMES, "type", "category", "digit"}) else 10
    are_codes = target.is_whole and distinct <= most and 3 * distinct <= target.present_count
    is_class = target.kind == "category" or (target.kind == "number" and (distinct == 2 or are_codes))
    return "classification" if is_class and not counts.is_count(target) else "regression"


def guess_exposure(table: Table, uses: Mapping[str, Use], target: str) -> str | None:
    """The column that is plainly named as an exposure, if the target builds up over it."""
    for column in filter(counts.is_named_as_exposure, table.columns):
        is_free = column.name != target and uses[column.name].role == "number"
        if is_free and counts.is_exposure_for(column, table[target], table.columns):
            return column.name
    return None


def first_is_positive(first: str, second: str) -> bool:
    """Whether the words of two sorted labels put the first one second, as yes goes after no.

    Saved scores depend on this order, so new words belong in events.py.
    """

    def leaning(label: str, other: str) -> int:
        words = words_of(label)
        if set(words) & _NEGATIVE or label.lower() in [no + other.lower() for no in ("un", "non", "in")]:
            return -1
        return int(bool(set(words) & _POSITIVE) or label.startswith((">", "+")))

    return leaning(first, second) > leaning(second, first)


def guess_subject(table: Table, uses: dict[str, Use], target: str) -> Column | None:
    """The column that says whose row it is, if people or things have several rows each."""
    for column in table.columns:
        is_named = uses[column.name].reason == IDENTIFIER and _is_named_as_identifier(column)
        is_named = is_named or _is_small_study(column)
        if is_named and 0 < 4 * column.distinct_count <= 3 * column.present_count:
            return column
    columns = dict.fromkeys(table.columns[:_COLUMNS_AT_EACH_END] + table.columns[-_COLUMNS_AT_EACH_END:])
    used = [column for column in columns if uses[column.name].role != "left out"]
    best, most = None, 0
    for column in columns:
        if _is_named_like(column, _NOT_SUBJECT_WORDS) or not subjects.could_be_subjects(column):
            continue
        is_coded, is_first, is_label = _is_coded(column), column in used[:1], column.kind == "category"
        if not (is_coded or is_first or is_label or subjects.is_numbered_densely(column)):
            continue
        traits = subjects.traits_of(
            column, [other for other in used if other is not column], is_label and is_coded
        )
        # A state lies in one region, and is still an ordinary category.
        is_nested = is_label and not is_coded and len(traits) == 1 and traits[0].name != target
        if len(traits) > most and not is_nested:
            best, most = column, len(traits)
    return best


def guess_split(table: Table, target: str, task: Task, subject: Column | None) -> tuple[Method, str | None]:
    """It is the same in whatever order the rows are."""
    others = [column for column in table.columns if column.name != target]
    if flag := next(filter(_is_flag, others), None):
        return "flag", flag.name
    time = _event_time(table, others)
    # In a panel of a few waves, or where the outcome is the subject's, the future holds the same people again.
    if (
        subject in others
        and subject
        and (not time or time.distinct_count < 10 or subjects.is_constant_within(subject, table[target]))
    ):
        return "group", subject.name
    if time:
        return "time", time.name
    return "stratified" if task == "classification" else "random", None


def is_named_as_counter(column: Column) -> bool:
    is_serial = _plain_name(column) in _COUNTER_NAMES or _is_named_like(column, _SERIAL_WORDS)
    return is_serial or _is_named_as_identifier(column)


def _reason_to_leave_out(column: Column) -> str:
    if column.missing_share == 1:
        return "empty"
    if column.distinct_count == 1 and column.missing_share == 0:  # one value and gaps is a tick box
        return "constant"
    if column.kind == "category":
        return _reason_for_text(column)
    if column.is_whole and _is_counter(column):
        return COUNTER
    return IDENTIFIER if column.is_whole and _is_numbered_identifier(column) else ""


def _reason_for_text(column: Column) -> str:
    distinct, present = column.distinct_count, column.present_count
    words = np.mean([level.count(" ") + 1 for level in column.levels[:200]])
    is_unique = distinct == present >= 5 or (distinct > _FEW_LEVELS and 2 * distinct > present)
    if (is_unique and words > 4) or (_is_named_like(column, _TEXT_WORDS) and words > 3):
        return "free text"
    is_named = _is_named_as_identifier(column) and distinct > _FEW_LEVELS
    return IDENTIFIER if is_unique or is_named else ""


def _is_counter(column: Column) -> bool:
    values = column.present
    if column.distinct_count < max(0.95 * values.size, 3):
        return False
    steps = np.diff(values)
    if _plain_name(column) in _COUNTER_NAMES and (values.max() < 2 * values.size or (steps >= 0).all()):
        return True
    if _is_named_like(column, _MEASURE_WORDS) or re.search(r"\w \(\D+\)$", column.name):  # or has a unit
        return False
    is_shuffled = values.size >= 20 and np.ptp(values) == values.size - 1
    return bool(is_shuffled or (values.size >= 5 and max((steps == 1).mean(), (steps == -1).mean()) >= 0.8))


def _is_numbered_identifier(column: Column) -> bool:
    distinct, present = column.distinct_count, column.present_count
    if _is_named_as_identifier(column):
        return distinct > _FEW_LEVELS or distinct == present
    is_serial = bool(_SERIAL_WORDS & set(words_of(column.name)[-1:]))
    counts_up = distinct > _FEW_LEVELS and (np.diff(column.present) == 1).mean() > 0.8
    return is_serial and bool(counts_up or distinct >= max(0.9 * present, 5))


def _is_flag(column: Column) -> bool:
    if _is_worded_flag(column):
        return True
    parts = flag_parts(column) if _plain_name(column) in _FLAG_NAMES else None
    return parts is not None and 0.5 <= (parts == 0).mean() <= 0.95


def _is_worded_flag(column: Column) -> bool:
    is_worded = any(level.lower() in ("train", "training") for level in column.levels[:3])
    return is_worded and flag_parts(column) is not None


def _is_small_study(column: Column) -> bool:
    """Too few to be taken for an identifier, but plainly people: subject 308 is one, and maths is not."""
    is_numbered = column.is_whole or (bool(column.levels) and _is_coded(column))
    is_person = _plain_name(column).removesuffix("id") in _STUDIED_WORDS
    return is_person and is_numbered and column.distinct_count >= _FEWEST_STUDIED


def _is_coded(column: Column) -> bool:
    """Named like childid or nr, or with labels like P017."""
    if column.levels and all(re.fullmatch(r"\w{0,8}-?\d+", level) for level in column.levels[:50]):
        return True
    return _plain_name(column).endswith(("id", "nr", "no", "code"))


def _event_time(table: Table, columns: list[Column]) -> Column | None:
    """The first column of dates that says when each row came about, or else the first such number."""
    has_vehicles = any(_is_named_like(column, _VEHICLE_WORDS) for column in columns)
    times = [
        column
        for column in columns
        if column.kind == "date" or _is_numbered_time(column, has_vehicles)
        if column.distinct_count >= 5 and column.missing_share < 0.1
        if not _ATTRIBUTE_DATE.search(" ".join(words_of(column.name)))
        if column.kind == "date" or not any(_is_age_since(column, other) for other in table.columns)
    ]
    return min(times, key=lambda column: column.kind != "date", default=None)


def _is_age_since(year: Column, other: Column) -> bool:
    """If an age brings many different years to one and the same, they are years of birth or manufacture."""
    if not (
        other.is_whole and other.present_count and 0 <= other.present.min() <= other.present.max() < _OLDEST
    ):
        return False
    reached = year.values + other.values
    years, counts = np.unique_counts(reached)
    return bool(
        4 * counts.max() >= len(reached)
        and len(np.unique(other.values[reached == years[counts.argmax()]])) >= 10
    )


def _is_numbered_time(column: Column, has_vehicles: bool) -> bool:
    if column.kind != "number":
        return False
    is_small = not (column.present > 31).any()  # as a year at college is, or a day of the month
    if _plain_name(column) == "year":
        return not (has_vehicles or (is_small and column.distinct_count < 8))
    if _PERIOD_NAME.fullmatch(_plain_name(column)) and not has_vehicles:
        years = column.present // 100 if column.is_whole and (column.present > 9999).all() else column.present
        return bool(((years >= 1900) & (years < 2100)).all())  # 2024, 2024.25 or 202403
    return _is_named_like(column, {"date", "datetime", "timestamp"}) and not is_small


def _may_be_target(column: Column, use: Use, is_last: bool) -> bool:
    """A column plainly named as the target stays the target, so that the user hears what is wrong with it."""
    name = _plain_name(column)
    if use.reason == IDENTIFIER:
        return name == "target" or (is_last and name in ("class", "outcome", "y"))
    if use.role == "left out":
        return use.reason in ("constant", COUNTER) and name in _TARGET_NAMES
    is_plain = name in ("target", "class", "label", "outcome", "y") or (is_last and name in _CLASS_NAMES)
    return is_plain or column.kind != "category" or column.distinct_count <= MAX_CLASSES


def _is_unlikely_target(column: Column) -> bool:
    is_bookkeeping = _BOOKKEEPING_NAME.fullmatch(_plain_name(column)) or _is_worded_flag(column)
    return bool(is_bookkeeping or column.kind == "date" or column.missing_share > _MOSTLY_EMPTY)


def _plain_name(column: Column) -> str:
    return "".join(words_of(column.name))


def _is_named_as_identifier(column: Column) -> bool:
    """Such as order_id, patient or Customer no., but not customer_age."""
    first, *rest = words_of(column.name) or [""]
    is_subject = first.removesuffix("id") in _SUBJECT_WORDS and set(rest) <= {*_SERIAL_WORDS, "name"}
    return is_subject or _is_named_like(column, _IDENTIFIER_WORDS)


def _is_named_like(column: Column, words: set[str]) -> bool:
    name = words_of(column.name)
    return bool(words & {*name[:1], *name[-1:]})
