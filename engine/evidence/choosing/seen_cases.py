"""How much of a test set has been seen, by the experiment's ledger and the user's private record together."""

import hashlib
from dataclasses import dataclass
from typing import Any

from engine.common.cache import CACHE
from engine.common.wording import counted, listed
from engine.data.bundled import BUNDLED
from engine.data.editing import unedited
from engine.data.source import Split
from engine.evidence.choosing.candidates import Candidate, Ledger
from engine.evidence.choosing.opening_record import OpeningRecord
from engine.evidence.choosing.sealing import sealed_cases
from engine.experiment import Experiment


@dataclass(frozen=True)
class SeenCases:
    count: int = 0
    note: str = ""
    first_fit: str = ""  # in the user's record


def seen_test_cases(experiment: Experiment, split: Split, ledger: Ledger) -> SeenCases:
    record = _record(experiment, split)
    if not (record or ledger.openings):
        return SeenCases()
    cases, recorded = sealed_cases(experiment.source, split), record.read() if record else {}
    looks = ledger.looks_at(cases)
    if not (count := cases.seen_in([*(look.cases for look in looks), *recorded.values()])):
        return SeenCases()
    what = "The test set has"
    if count < cases.count:
        what = f"{count:,} of the {counted(cases.count, 'test case')} {'has' if count == 1 else 'have'}"
    names = list(dict.fromkeys(look.candidate.title for look in looks))
    when = f", for {listed(names)}" if names else " in an earlier experiment"
    note = f"{what} been seen{when}, so test scores no longer check a later choice independently."
    return SeenCases(count, note, next((fit for fit, rows in recorded.items() if cases.seen_in([rows])), ""))


def record_opening(candidate: Candidate, split: Split) -> None:
    if record := _record(candidate.experiment, split):
        record.add(fit_digest(candidate, split), split.test.row_numbers)


def fit_digest(candidate: Candidate, split: Split) -> str:
    """Equal for one fit, in any launch."""
    settings = repr((candidate.recipe, split.schema.feature_names)).encode()
    return hashlib.sha256(settings + split.train.row_numbers.tobytes()).hexdigest()[:16]


def _record(experiment: Experiment, split: Split) -> OpeningRecord | None:
    source: Any = unedited(experiment.source)
    if not hasattr(source, "table") or source.title in BUNDLED.values():
        return None
    return CACHE.get(split, OpeningRecord, lambda: OpeningRecord(source, sealed_cases(source, split).origin))
