"""Telling a count from a rating or a class code, and a policy's exposure from a toxin's or a camera's."""

import re
from collections.abc import Sequence

import numpy as np

from engine.common.arrays import Floats
from engine.tables.labels import words_of
from engine.tables.table import Column

_COUNT_NAME = re.compile(
    r"\b(counts?|cnt|freq|frequency|claims|claimnb|visits|deaths|accidents|incidents|events|cases|defects|goals)\b"
    r"|^(n|nb|num|no|number|#) \w|^(num|nb)(?!ber|eric)\w|^nclaims|\b(claim|clm) (nb|num)$"
)
_CODE_NAME = re.compile(
    r"\b(class|label|type|category|cat|code|id|group|cluster|digit|species|diagnosis|status|state|stage|origin"
    r"|region|zone|rating|stars?|score|scale|grade|level|rank|quality|severity|priority|risk|satisfaction|pain"
    r"|cough|nausea|fatigue|anxiety|depression|stress|intensity|likert|agree\w*|opinion)\b"
    r"|^(q|item|phq|gad) ?\d+$"
)
_MEASURE_NAME = re.compile(
    r"\b(age|years?|yrs|months?|hours?|time|duration|tenure|seniority|exper\w*|educ\w*|dose|pct|percent)\b"
)
_EXPOSURE_NAME = re.compile(
    r"(earned|policy|risk|total)?(exposures?|expo|expos)(in)?(years?|yrs?|months|days)?"
    r"|(policy|person|patient|vehicle|car|insured)(years|yrs|time)|pyears|pyrs|(time|years)(atrisk|exposed|insured)"
)
_INSURANCE_NAME = re.compile(r"claim|\bclm|premium|policy|insur|bonus")
_OTHER_EXPOSURE_NAME = re.compile(
    r"\b(iso|aperture|shutter|focal|lens|camera|pixels?|photons?|f ?stop|f number|dose|dosage|toxi\w+|ppm|ppb"
    r"|concentration|pollutant|chemical|radiation|tumou?rs?|humidity)\b"
)
_FEW_EVENTS = 100
_LEAST_SKEW = 0.4  # that of a Poisson count with a mean of about six


def is_count(column: Column) -> bool:
    """A count thins out towards its top, where a scale piles up. Its name can speak for or against it."""
    values = column.present
    if not column.is_whole or column.distinct_count < 3 or values.min() < 0:
        return False
    is_skewed = np.mean((values - values.mean()) ** 3) >= _LEAST_SKEW * values.std() ** 3
    if is_named_as_count(column):
        return bool(is_skewed and values.min() <= 1)
    if _CODE_NAME.search(name := _spaced(column)) or _MEASURE_NAME.search(name):
        return False
    rows_at = np.bincount(values[values < 4].astype(np.int64), minlength=4)
    begins_small = rows_at[:3].all() and rows_at[1:].sum() >= 0.15 * np.count_nonzero(values)
    thins_out = np.count_nonzero(values == values.max()) <= max(0.03 * len(values), len(values) >= 20)
    return bool(is_skewed and begins_small and thins_out)


def usual_loss(target: Column, has_exposure: bool) -> str | None:
    """Poisson for a count. Over an exposure, Tweedie for an amount that is often 0, such as a cost."""
    values = target.present
    if target.kind != "number" or not values.size or values.min() < 0:
        return None
    if is_count(target):
        return "poisson"
    if has_exposure and target.is_whole and (np.median(values) > 0 or values.max() <= _FEW_EVENTS):
        return "poisson"
    return "tweedie" if has_exposure and values.min() == 0 else None


def is_named_as_count(column: Column) -> bool:
    name = _spaced(column)
    return bool(column.is_whole and _COUNT_NAME.search(name) and not _CODE_NAME.fullmatch(name.split()[-1]))


def is_named_as_exposure(column: Column) -> bool:
    """By its whole name: lead exposure and exposure time are other things."""
    return column.kind == "number" and bool(_EXPOSURE_NAME.fullmatch("".join(words_of(column.name))))


def is_claims_column(column: Column) -> bool:
    return is_named_as_count(column) and bool(_INSURANCE_NAME.search(_spaced(column)))


def is_exposure_for(column: Column, target: Column, others: Sequence[Column]) -> bool:
    """Whether the target is something that builds up over this column, as claims do over years insured."""
    if not is_named_as_exposure(column) or target.kind != "number" or not target.present_count:
        return False
    has_outcome = ~np.isnan(target.values)
    spans, outcome = column.values[has_outcome], target.values[has_outcome]
    is_counted = is_count(target) or is_named_as_count(target)
    if outcome.min() < 0 or not (spans > 0).any():
        return False
    if any(_INSURANCE_NAME.search(_spaced(other)) for other in others):
        is_cost = target.distinct_count > 2 and np.mean(outcome == 0) > 0.5
        return is_counted or bool(is_cost and _CODE_NAME.search(_spaced(target)) is None)
    if not is_counted or (spans < 0).any() or outcome[spans == 0].any():
        return False
    if not _spaced(column).endswith(("exposure", "expo", "expos")):  # such as person-years
        return True
    if any(_OTHER_EXPOSURE_NAME.search(_spaced(other)) for other in others):
        return False
    is_grade = column.is_whole and column.distinct_count <= 5
    return not is_grade and _grows_in_step(spans[spans > 0], outcome[spans > 0])


def _grows_in_step(spans: Floats, outcome: Floats) -> bool:
    """Whether the longer half of the spans could have the shorter half's rate, within a factor of two."""
    is_long = spans > np.median(spans)
    if not is_long.any():
        return True
    events = np.bincount(is_long, outcome) + 0.5
    short, long = events / np.bincount(is_long, spans)
    return bool(abs(np.log(long / short)) <= np.log(2) + 2 * np.sqrt((1 / events).sum()))


def _spaced(column: Column) -> str:
    return " ".join(words_of(column.name))
