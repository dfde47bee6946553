"""Where the labels' words name the event of interest, it is the positive class."""

import numpy as np
import pytest

from engine import GradientBoosting, RandomForest
from engine.experiment import Experiment
from engine.tables import TableSource, read_table, source


def loans(tmp_path, event, other):
    random, path = np.random.default_rng(0), tmp_path / "loans.csv"
    debt = random.integers(0, 12, 120)
    labels = np.where(debt + random.normal(0, 3, 120) > 7, event, other)
    path.write_text("debt,status\n" + "".join(f"{x},{y}\n" for x, y in zip(debt, labels, strict=True)))
    return TableSource.guess(read_table(path), "status")


@pytest.mark.parametrize(
    "pair",
    [
        *(
            "bad/good",
            "died/survived",
            "Dead/Live",
            "default/paid",
            "churn/stay",
            "fail/pass",
            "failure/success",
        ),
        *("relapse/remission", "delayed/on time", "late/OnTime", "lapsed/renewed", "Charged Off/Fully Paid"),
        *("not paid/paid", "unpaid/paid", "unhealthy/healthy", "Canceled/Not_Canceled", "cancer/cancer-free"),
        *("Attrited Customer/Existing Customer", "infected/uninfected", "default/nondefault", "poor/good"),
        *("yes/no", "1/0", "true/false", "male/female", "right/left", "high/low", "smoker/nonsmoker"),
    ],
)
def test_the_event_is_the_positive_class(pair, tmp_path):
    event, other = pair.split("/")
    assert loans(tmp_path, event, other).class_names == (other, event)


@pytest.mark.parametrize(
    "model", [GradientBoosting(iterations=20, subsample=0.7), RandomForest().with_count(10)]
)
def test_knowing_more_words_changes_no_score(model, tmp_path, monkeypatch):
    def curve():
        table = loans(tmp_path, "bad", "good")
        split = table.split(Experiment(table).sampling)
        return table.class_names[1], model.fit(split.train, split.validation).curve().validation.tolist()

    positive, scores = curve()
    monkeypatch.setattr(source, "event_among", lambda *_: None)
    assert (positive, curve()) == ("bad", ("good", scores))
