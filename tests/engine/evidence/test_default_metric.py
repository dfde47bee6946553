"""With a rare class, the default metric is log loss."""

import numpy as np
import pytest

from engine.evidence.scorecards.scorecard import scorecard_of
from engine.experiment import Experiment
from engine.metrics import default_metric
from engine.saving import packing
from engine.saving.document import Document
from engine.saving.files import open_document, save_document
from engine.tables import TableSource, read_table


def table_with(tmp_path, frauds):
    """200 rows, with a probability and a guessed label for each."""
    chances = np.random.default_rng(0).uniform(0.01, 0.6, 200)
    rows = (f"{chance:.3f},{int(chance > 0.5)},{int(row < frauds)}" for row, chance in enumerate(chances))
    (tmp_path / "fraud.csv").write_text("\n".join(["chance,guess,fraud", *rows]))
    return read_table(tmp_path / "fraud.csv")


@pytest.mark.parametrize(
    ("sizes", "name"),
    [
        ([91, 9], "log_loss"),
        ([90, 10], "error"),
        ([50, 42, 8], "log_loss"),
        ([9] * 12, "error"),
        ([5], "error"),
    ],
)
def test_what_counts_as_rare(sizes, name):
    assert default_metric("classification", sizes).name == name


@pytest.mark.parametrize(("frauds", "name"), [(10, "log_loss"), (60, "error")])
def test_an_experiment_and_a_scorecard_follow_the_table_unless_told(tmp_path, frauds, name):
    table = table_with(tmp_path, frauds)
    experiment = Experiment().with_source(TableSource.guess(table, "fraud"))
    card = scorecard_of(table, "fraud", ignore=["guess"])
    assert experiment.chosen_metric.name == card.metric(None).name == name
    assert experiment.changed(metric="error").chosen_metric.name == card.metric("error").name == "error"


def test_bare_labels_are_still_judged_by_error_rate(tmp_path):
    assert scorecard_of(table_with(tmp_path, 10), "fraud").metric(None).name == "error"


@pytest.mark.parametrize(("version", "name"), [(1, "error"), (packing.VERSION, "log_loss")])
def test_a_file_keeps_the_metric_that_it_showed(tmp_path, monkeypatch, version, name):
    monkeypatch.setattr(packing, "VERSION", version)
    save_document(
        Document(Experiment(TableSource.guess(table_with(tmp_path, 10), "fraud"))), tmp_path / "a.elab"
    )
    assert open_document(tmp_path / "a.elab").experiment.chosen_metric.name == name
