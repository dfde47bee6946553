"""The threshold follows from the costs, and holds wherever a class is called."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix

from engine import Costs, Experiment, InputError, Lab, Ledger, compare, live_candidates, named_source
from engine.common.progress import finished, returned
from engine.data.bundled import bundled_source
from engine.data.draws import shuffled
from engine.display.boundaries import true_boundary
from engine.display.maps import grid_of
from engine.ensembles.run import Run
from engine.evidence.choosing.board import finished_board
from engine.evidence.choosing.cross_validation import cross_validate
from engine.evidence.choosing.folds import plan_folds
from engine.evidence.choosing.threshold import decide
from engine.evidence.importance import Shuffling
from engine.evidence.refitting.learning_curves import grow_learning_curves
from engine.evidence.refitting.sweep_rows import SweepRow
from engine.evidence.scorecards.scorecard import scorecard_of
from engine.evidence.scorecards.sheets import PRESETS, table_of
from engine.evidence.scorecards.working import work_out
from engine.one_tree.sizes import growth_curve
from engine.predicting.refitting import refit
from engine.reports import summary
from engine.reports.advice import advice
from engine.rounds.votes import draws_of
from engine.saving.document import Document
from engine.saving.files import open_document, save_document
from engine.tables import TableSource
from engine.tables.writing import write_csv
from main import main
from tests.engine.makers import outcomes
from tests.engine.saving.examples import VERSION_1

SMALL = {"iterations": 12, "forest_size": 9}
MOONS = Experiment(train_size=80, validation_size=120, noise=0.07, **SMALL)
LAB = Lab()


def cancer(**changes):
    return Experiment(bundled_source("breast_cancer"), **SMALL | changes)


def flipped(experiment):
    return experiment.with_source(experiment.source.with_positive_class(experiment.source.class_names[0]))


def test_a_miss_of_nine_gives_a_tenth():
    costs = Costs(9, 1)
    assert costs.threshold == 0.1
    assert costs.classes(np.array([[0.09, 0.1, 1 - 0.9, 0.11]])).tolist() == [0, 1, 1, 1]
    assert Costs(1, 9).classes(np.array([[0.91, 0.9, 0.89]])).tolist() == [1, 0, 0]
    assert MOONS.changed(miss_cost=9).chosen_metric.name == "cost"
    assert MOONS.changed(miss_cost=9, false_alarm_cost=9).chosen_metric.name == "error"


@settings(max_examples=6, deadline=None, derandomize=True)
@given(st.floats(0.1, 30), st.floats(0.1, 30), st.sampled_from(["error", "cost"]))
@example(9.0, 1.0, "error")
@example(1.0, 2.7, "cost")
def test_every_place_calls_a_case_alike(miss, alarm, name):
    experiment = MOONS.changed(miss_cost=miss, false_alarm_cost=alarm, metric=name, stop_early=False)

    def called(chances):
        return np.ravel(chances) * miss >= (1 - np.ravel(chances)) * alarm

    def expected(chances, cases):
        stakes = np.where(cases.outcome == 1, miss, alarm) if name == "cost" else 1
        return pytest.approx(np.mean((called(chances) != cases.outcome) * stakes))

    def of(fit, cases):
        return expected(fit.predict_proba(cases)[:, 1], cases)

    comparison = finished(compare(LAB, experiment))
    split, metric, baselines = comparison.split, comparison.metric, comparison.baselines
    train, validation = split.train, split.validation
    columns, report = summary.validation_predictions(comparison), summary.as_json(comparison, 0)
    assert baselines.constant == expected(np.full(len(validation), train.outcome.mean()), validation)
    assert baselines.bayes == expected(split.truth.predictions(validation.columns, name), validation)
    for key, result in comparison.models.items():
        fit, labels = result.fit, np.array(split.schema.classes)[1 * called(result.predictions)].tolist()
        for count in (3, len(fit)):
            assert result.curve.train[count - 1] == of(fit.resized(count), train)
            assert result.curve.validation[count - 1] == of(fit.resized(count), validation)
        (standing,) = (each for each in comparison.verdict.standings if each.key == key)
        assert [standing.score, report["models"][key]["score"]] == [of(fit, validation)] * 2
        assert result.shown.predict(validation).tolist() == labels
        assert miss == alarm or columns[f"{key}_class"] == labels
        matrix = confusion_matrix(validation.outcome, called(result.predictions))
        assert decide(result.predictions, validation, experiment.costs).confusion.tolist() == matrix.tolist()

    forest, booster = (comparison.models[key].fit for key in ("random_forest", "gradient_boosting"))
    answers = np.diff([forest.run.scores("train", count)[0] for count in range(10)], axis=0)
    is_out = np.array([draws_of(forest, tree, np.arange(len(train)))[0] == 0 for tree in range(9)])
    unseen, met = ((answers * is_out).sum(0) + forest.members.start) / (is_out.sum(0) + 1), is_out.any(0)
    assert forest.curve(name).out_of_bag[-1] == expected(unseen[met], train.take(met))

    # Pinned and opened under equal costs.
    pins = Ledger().with_pins(live_candidates(MOONS, 5))
    ledger = pins.with_opening(pins.pins[1], finished_board(MOONS, pins, lab=LAB).sealed)
    board = finished_board(experiment, ledger, lab=LAB)
    pin = board.row("pin 2")
    assert refit(board, pin).costs == Costs(miss, alarm)
    assert (pin.validation_score, pin.test_score) == tuple(
        of(booster.resized(5), part) for part in (validation, split.test)
    )

    plan = plan_folds(experiment.source, split)
    fold, study = (
        plan.folds(0)[0],
        finished(cross_validate(experiment, split, live_candidates(experiment), 1)),
    )
    assert study.scores[0, 1] == of(
        booster.model.fit(plan.cases.take(fold.train)), plan.cases.take(fold.held_out)
    )

    row = SweepRow(split, booster.model, metric)
    row.work_until(np.inf)
    assert row.curve[-1] == of(booster, validation)

    tree = experiment.tree.fit(train, validation)
    assert growth_curve(tree, metric).validation[3] == of(tree.after_splits(3), validation)

    shuffling = Shuffling({"boost": booster}, metric)
    list(shuffling.steps())
    mixed = validation.columns.copy()
    mixed[0] = mixed[0, shuffled((0, 0), len(validation))]
    after = shuffling.so_far().rises[0, 0, 0] + comparison.models["gradient_boosting"].validation_score
    assert after == expected(booster.predictions(mixed), validation)


def test_the_true_boundary_is_where_the_truth_meets_the_threshold():
    split = LAB.split(MOONS)
    points = np.hstack(true_boundary(split.truth, grid_of(split).axes, Costs(4, 1)))
    assert np.median(split.truth.predictions(points, "error")) == pytest.approx(0.2, abs=0.01)


def test_other_costs_grow_no_tree(monkeypatch):
    def everything(experiment):
        split, ledger = lab.split(experiment), Ledger().with_pins(live_candidates(start.changed(depth=1)))
        finished(cross_validate(experiment, split, live_candidates(experiment), 1))
        finished(grow_learning_curves(lab, experiment))
        return [row.validation_score for row in finished_board(experiment, ledger, lab=lab).rows]

    lab, start = Lab(), cancer(iterations=6, forest_size=4)
    before = everything(start)
    monkeypatch.setattr(Run, "grow", lambda *_: pytest.fail("a tree was grown"))
    assert everything(start.changed(miss_cost=9)) != before
    assert everything(start.changed(metric="auc")) != before


@pytest.mark.parametrize("miss", [1, 3, 9])
@pytest.mark.parametrize("voting", ["probabilities", "votes"])
def test_the_other_positive_class_keeps_each_cost_with_its_mistake(miss, voting):
    first = cancer(miss_cost=miss, voting=voting, stop_early=False)
    second = flipped(first)
    assert (second.miss_cost, second.false_alarm_cost) == (1, miss)
    assert flipped(second).costs == first.costs
    one, other = (finished(compare(Lab(), each)) for each in (first, second))
    assert one.baselines.constant == other.baselines.constant
    for key, result in one.models.items():
        assert np.array_equal(result.curve.validation, other.models[key].curve.validation)
        assert np.array_equal(result.curve.out_of_bag, other.models[key].curve.out_of_bag)


def test_costs_stay_with_their_target():
    experiment = cancer(miss_cost=9)
    fewer = experiment.with_source(experiment.source.without(experiment.source.feature_names[:1]))
    assert fewer.costs == Costs(9, 1)
    assert experiment.with_source(named_source("moons")).costs == Costs()
    several = MOONS.changed(miss_cost=9, metric="auc").with_source(named_source("blobs"))
    assert (several.costs, several.chosen_metric.name) == (Costs(), "error")
    assert "two classes" in several.unused_settings["miss_cost"]
    pin = live_candidates(cancer(depth=1))[1]
    assert pin.restored(flipped(fewer)).costs == Costs(9, 1)


def test_a_file_from_before_bad_was_the_event_keeps_good(tmp_path, monkeypatch):
    table = table_of(
        [["debt", "status"], *([str(at % 17), "bad" if at % 17 > 9 else "good"] for at in range(90))]
    )
    with monkeypatch.context() as earlier:
        earlier.setattr("engine.tables.source.event_among", lambda *_: None)
        save_document(Document(Experiment(TableSource.guess(table, "status"))), tmp_path / "loans.elab")
    assert TableSource.guess(table, "status").class_names == ("good", "bad")
    schema = open_document(tmp_path / "loans.elab").experiment.source.schema
    assert (schema.classes, schema.is_reversed) == (("bad", "good"), False)


def test_costs_are_refused_without_two_classes(capsys):
    assert main(["compare", "--dataset", "blobs", "--miss-cost", "9"])
    assert "--miss-cost does not apply here. Costs need two classes." in capsys.readouterr().err


def test_costs_are_saved_and_older_files_get_one_and_one(tmp_path):
    save_document(Document(cancer(miss_cost=7.5, false_alarm_cost=2)), tmp_path / "costs.elab")
    assert open_document(tmp_path / "costs.elab").experiment.costs == Costs(7.5, 2)
    assert open_document(VERSION_1 / "canvas.elab").experiment.costs == Costs()


def run(capsys, *words):
    assert not main([*map(str, words), "--json"])
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    "flags", ["--miss-cost 9", "--positive benign --false-alarm-cost 4", "--positive benign"]
)
def test_a_file_of_predictions_scores_as_its_comparison_did(flags, tmp_path, capsys):
    path = tmp_path / "out.csv"
    words = f"compare --dataset breast_cancer --iterations 8 --forest-size 5 {flags} --predictions".split()
    compared, scored = run(capsys, *words, path), run(capsys, "score", path, "--target", "observed")
    first = next(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
    assert list(first)[:6] == ["row", "observed", *compared["models"], "probability_of"]
    assert first["probability_of"] == compared["decision"]["positive"]
    assert (scored["decision"], scored["metric"]) == (compared["decision"], compared["metric"])
    assert scored["scores"] == pytest.approx(
        {key: model["score"] for key, model in compared["models"].items()}
    )


@pytest.mark.parametrize(("chances", "positive"), [("0.9 0.2 0.3", "bad"), ("0.1 0.8 0.7", "good")])
def test_probabilities_of_good_are_still_read_as_such(chances, positive):
    table = table_of([["y", "model"], *zip(["bad", "good", "good"], chances.split(), strict=True)])
    assert scorecard_of(table, "y").schema.class_names[1] == positive


def test_a_saved_model_calls_by_its_costs(tmp_path, capsys):
    source, model, new, out = (
        cancer().source,
        *(tmp_path / name for name in ("a.elmodel", "new.csv", "out.csv")),
    )
    write_csv(new, {name: source.table[name].values.tolist() for name in source.feature_names})
    words = (
        "fit --dataset breast_cancer --iterations 8 --forest-size 9 --miss-cost 9 --model random_forest -o"
    )
    assert not main([*words.split(), str(model)])
    assert not main(["predict", str(model), str(new), "-o", str(out)])
    rows = list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))
    chances = np.array([float(row["probability of malignant"]) for row in rows])
    assert (
        [row["prediction"] == "malignant" for row in rows]
        == (chances >= 0.1).tolist()
        != (chances >= 0.5).tolist()
    )


def test_the_advice_speaks_of_cost():
    board = finished_board(cancer(miss_cost=9), lab=(lab := Lab()))
    assert f"cost {board.metric.show(board.rows[0].validation_score)} a case" in " ".join(
        returned(advice(lab, board))
    )


def test_the_working_honours_weights():
    card = scorecard_of(table_of([["y", "a"], ["1", "0.9"], ["1", "0.2"], ["0", "0.4"], ["0", "0.1"]]), "y")
    cases = outcomes(card.outcome, "classification", np.array([1, 2, 3, 4.0]))
    lines = work_out(card := replace(card, cases=cases).under(Costs(3, 1)), card.entries[0]).lines
    assert "AUC = 15 pairs won by the “1” / (3 × 7) = 0.7143; a tie counts half" in lines
    assert lines[-1] == "Expected cost = (2 missed × 3 + 3 falsely called × 1) / 10 = 0.9"


def test_the_scorecard_works_out_cost_and_auc():
    card = scorecard_of(table_of(PRESETS["Accuracy against log loss"]), "outcome").under(Costs(3, 1))
    lines = work_out(card, card.entries[0]).lines
    assert "AUC = 4 pairs won by the “1” / (2 × 2) = 1; a tie counts half" in lines
    assert lines[-2:] == (
        "Threshold = 1 / (3 + 1) = 0.25",
        "Expected cost = (0 missed × 3 + 2 falsely called × 1) / 4 = 0.5",
    )
    assert "false alarm 1, so" in card.verdict(card.metric(None)).text


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: MOONS.changed(miss_cost=0), "Cost of a miss must be"),
        (lambda: Costs(1, float("nan")), "Cost of a false alarm must be"),
        (lambda: Experiment(named_source("blobs"), metric="auc"), "needs two classes"),
        (lambda: Experiment(named_source("wave"), metric="cost"), "does not apply to regression"),
    ],
)
def test_what_makes_no_sense_is_refused(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
