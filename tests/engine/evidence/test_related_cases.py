"""A subject's rows, twins and neighbours in time are not independent evidence."""

import numpy as np
import pytest

from engine import GradientBoosting, RandomForest, prediction_band
from engine.evidence.choosing.training_scores import folds_of
from engine.evidence.judging.verdict import Entry, judge
from engine.experiment import Experiment
from engine.metrics import METRICS
from engine.saving.document import Document
from engine.saving.files import open_document, save_document
from tests.engine.makers import outcomes
from tests.engine.tables.test_source import COUNT, DAYS, SAMPLING, A, B, C, source_of, table_of


def verdict_on(rows, metric, groups):
    """Of 60 cases, those at `rows`."""
    rng, metric = np.random.default_rng(1), METRICS[metric]
    outcome, chances = rng.integers(2, size=60), rng.random((2, 1, 60))
    cases = outcomes(outcome[rows], metric.task)
    entries = [Entry(key, key, key, values[:, rows]) for key, values in zip("ab", chances, strict=True)]
    return judge(entries, cases if groups is None else cases.in_groups(groups), metric)


@pytest.mark.parametrize("metric", ["error", "log_loss", "brier", "auc", "rmse", "mae"])
def test_copies_of_every_case_add_no_evidence(metric):
    copies = np.tile(np.arange(60), 8)
    once = verdict_on(np.arange(60), metric, None)
    assert verdict_on(copies, metric, copies).interval == pytest.approx(once.interval)


def test_many_rows_of_a_few_subjects_are_too_few():
    verdict = verdict_on(np.arange(60), "rmse", np.arange(60) // 6)
    assert verdict.call == "too_few_cases"
    assert verdict.summary.endswith("on 60 cases, which are related and count as 10. A call needs 30.")


@pytest.mark.parametrize("is_named", [True, False], ids=["subjects", "twins"])
def test_held_out_cases_know_whose_they_are(is_named):
    person = COUNT // 4
    columns = {"patient": person, "visit": C} if is_named else {}
    split = source_of(**columns, a=A[person], y=B[person]).split(SAMPLING)
    for part in (split.validation, split.test, split.validation.take(slice(3, 20))):
        whose = person[part.row_numbers - 1]
        assert np.array_equal(part.groups[:, None] == part.groups, whose[:, None] == whose)


def test_dated_cases_are_grouped_in_stretches_of_time():
    days = DAYS[np.argsort(C)]
    cases = source_of(sold=days, a=A, y=B).with_shares(0.6, 0).split(SAMPLING).validation
    assert np.bincount(cases.groups).tolist() == [3] * 40
    in_order = days[cases.row_numbers - 1][np.argsort(cases.groups, kind="stable")].reshape(40, 3)
    assert (in_order.max(axis=1)[:-1] <= in_order.min(axis=1)[1:]).all()


def test_cases_related_in_two_ways_get_the_wider_interval():
    copies, others = np.tile(np.arange(60), 8), np.random.default_rng(0).permutation(480) // 2
    alone = verdict_on(copies, "rmse", copies).interval
    for ways in ([copies, others], [others, copies]):
        assert verdict_on(copies, "rmse", np.array(ways)).interval == pytest.approx(alone)


@pytest.mark.parametrize("method", ["time", "flag", "file"])
def test_subjects_are_known_under_any_split_and_after_saving(method, tmp_path):
    person = COUNT % 25
    columns = {"patient": [f"P{n}" for n in person], "a": A, "y": B}
    columns |= {"time": {"seen": DAYS}, "flag": {"part": np.where(COUNT < 120, "train", "test")}}.get(
        method, {}
    )
    source = source_of(**columns)
    if method == "file":
        person = COUNT // 5
        source = source.with_validation(table_of(patient=[f"Q{n}" for n in person], a=C, y=A))
    save_document(Document(Experiment(source)), path := tmp_path / "panel.elab")
    for each in (source, open_document(path).experiment.source):
        cases = each.split(SAMPLING).validation
        known, whose = np.atleast_2d(cases.groups)[-1], person[cases.row_numbers - 1]
        assert each.method == method
        assert np.array_equal(known[:, None] == known, whose[:, None] == whose)
    assert not each.held_out_subjects.levels  # saved as codes


@pytest.mark.parametrize(
    ("method", "relation"),
    [
        ("flag", "none"),
        ("flag", "patient"),
        ("flag", "seen"),
        ("file", "patient"),
        ("file", "seen"),
    ],
)
def test_folds_of_parts_that_the_user_made_keep_to_their_subjects_or_dates(method, relation, tmp_path):
    related = {"none": COUNT, "patient": COUNT // 4, "seen": DAYS}[relation]
    columns = {relation: related, "a": A, "y": B}
    if method == "flag":
        source = source_of(**columns, part=np.where(COUNT < 120, "train", "test"))
    else:
        first, second = (
            {name: each[rows] for name, each in columns.items()} for rows in np.split(COUNT, [120])
        )
        source = source_of(**first).with_validation(table_of(**second))
    save_document(Document(Experiment(source)), path := tmp_path / "parts.elab")
    for each in (source, open_document(path).experiment.source):
        folds = folds_of(each.split(SAMPLING), each, 0).splits
        assert len(folds) == 5
        for fold in folds:
            trained, held = (related[part.row_numbers - 1] for part in (fold.train, fold.validation))
            assert trained.max() < held.min() if relation == "seen" else not set(trained) & set(held)


@pytest.mark.parametrize("model", [GradientBoosting(iterations=60), RandomForest(30)])
@pytest.mark.parametrize("method", ["group", "time"])
def test_a_band_keeps_its_promise_for_new_subjects_and_later_rows(model, method):
    whose, held = np.arange(800) // 8, []
    for seed in range(3):
        trait, level, noise = np.random.default_rng(seed).normal(size=(3, 800))
        a = trait[whose] if method == "group" else whose + 0.5
        source = source_of(whose=whose, a=a, y=level[whose] + 0.1 * noise).with_split(method, "whose")
        split = source.split(SAMPLING)
        band = prediction_band(model.fit(split.train), 0.8)
        held += [band.coverage(split.validation), band.coverage(split.test)]
    assert 0.7 < np.mean(held) < 0.92
