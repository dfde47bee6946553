import numpy as np
import pytest

from engine.common.errors import InputError
from engine.data.editing import why_not_editable
from engine.evidence.choosing.candidates import Ledger, live_candidates
from engine.experiment import Experiment
from engine.saving.document import Document
from engine.saving.files import open_document, save_document
from engine.tables import Column, Table, TableSource
from engine.tables.guesses_line import guesses_line
from tests.engine.saving.examples import members_of, opened, write

SAMPLING, ROWS = Experiment().sampling, 400


def table_of(**columns):
    return Table("t.csv", [Column(name, "number", values) for name, values in columns.items()])


def policies(seed=0, **changes):
    rng = np.random.default_rng(seed)
    age, years = rng.uniform(18, 80, ROWS), rng.uniform(0.1, 1, ROWS)
    columns = {"age": age, "share": rng.uniform(1, 3, ROWS), "exposure": years}
    return table_of(**columns | {"claims": rng.poisson(years * 20 / age)} | changes)


def with_cell(table, name, row, value):
    values = table[name].values.copy()
    values[row] = value
    return table_of(**{column.name: column.values for column in table.columns} | {name: values})


def rows_of(source):
    split = source.split(SAMPLING)
    return [set(part.row_numbers) for part in (split.train, split.validation, split.test)]


@pytest.mark.parametrize(
    ("name", "rows_at", "task", "loss"),
    [
        ("y", [800, 160, 35, 5], "regression", "poisson"),
        ("claims", [70, 17, 8, 5], "regression", "poisson"),
        ("visits", [40, 25, 12, 8, 5, 3, 2, 1, 1, 1, 1, 1], "regression", "poisson"),
        ("y", [30, 30, 30, 30], "classification", "logistic"),
        ("y", [0, 60, 25, 10, 4, 1], "classification", "logistic"),
        ("num", [164, 55, 36, 35, 13], "classification", "logistic"),
        ("rating", [800, 160, 35, 5], "classification", "logistic"),
        ("cough", [800, 160, 35, 5], "classification", "logistic"),
        ("phq3", [800, 160, 35, 5], "classification", "logistic"),
        ("claim type", [800, 160, 35, 5], "classification", "logistic"),
        ("claims", [90, 10], "classification", "logistic"),
        ("age", [40, 25, 12, 8, 5, 3, 2, 1, 1, 1, 1, 1], "regression", "squared"),
    ],
)
def test_a_skewed_count_is_a_number_and_a_rating_or_a_code_is_not(name, rows_at, task, loss):
    values = np.repeat(np.arange(len(rows_at)), rows_at)
    table = table_of(x=np.random.default_rng(0).normal(size=len(values)), **{name: values})
    experiment = Experiment(TableSource.guess(table, name))
    assert (experiment.source.task, experiment.chosen_loss.name) == (task, loss)
    assert (experiment.chosen_metric.name == "poisson") == (loss == "poisson")
    assert (experiment.models["gradient_boosting"].loss == "poisson") == (loss == "poisson")


def test_a_plain_exposure_takes_its_role_and_says_so():
    source = TableSource.guess(policies())
    assert (source.target, source.exposure, source.feature_names) == ("claims", "exposure", ["age", "share"])
    assert "Exposure: exposure, so models predict the rate of claims" in guesses_line(source)
    train = source.split(SAMPLING).train
    assert np.array_equal(train.outcome, train.y / source.table["exposure"].values[train.row_numbers - 1])
    assert "exposure" in source.with_use("exposure", "number").feature_names
    assert TableSource.guess(policies(), ignore=["exposure"]).exposure is None
    assert source.with_target("age").exposure is None
    assert source.with_target("age").with_target("claims") == source


def test_claims_are_the_target_wherever_they_stand_beside_an_exposure():
    columns = {column.name: column.values for column in policies().columns}
    source = TableSource.guess(
        table_of(ClaimNb=columns["claims"], Exposure=columns["exposure"], Age=columns["age"])
    )
    assert (source.target, source.exposure) == ("ClaimNb", "Exposure")


def test_a_cost_over_an_exposure_gets_tweedie_loss():
    table = policies()
    costs = (table["claims"].values * np.random.default_rng(1).gamma(2, 900, ROWS)).round()
    experiment = Experiment(TableSource.guess(policies(claim_cost=costs), "claim_cost", ignore=["claims"]))
    assert (experiment.source.exposure, experiment.chosen_loss.name) == ("exposure", "tweedie")


def test_other_exposures_stay_features():
    rng = np.random.default_rng(0)
    dose, x = rng.uniform(0.1, 3, ROWS), rng.normal(size=ROWS)
    in_step, controls = rng.poisson(dose), np.where(x > 1, 0, dose)
    for columns in (
        {"lead exposure": dose, "cases": in_step},
        {"exposure time": dose, "defects": in_step},
        {"exposure": dose, "brightness": dose + x},
        {"exposure": dose, "iso": x, "count": in_step},
        {"exposure": dose.round(), "deaths": rng.poisson(dose.round())},
        {"exposure": controls, "cases": in_step},
        {"exposure": dose, "cases": rng.poisson(dose**3 / 5)},
        {"exposure": dose, "sick": 1.0 * (x < dose - 1)},
    ):
        assert TableSource.guess(table_of(z=x, **columns)).exposure is None, list(columns)
    assert TableSource.guess(table_of(z=x, exposure=dose, cases=in_step)).exposure == "exposure"


def test_a_faulty_exposure_does_not_keep_a_table_from_opening():
    source = TableSource.guess(with_cell(policies(), "exposure", 6, np.nan))
    assert source.exposure is None
    assert "row 7, column 'exposure': the exposure is missing" in guesses_line(source)


def test_a_role_moves_no_row_and_rows_without_weight_are_dropped_and_counted():
    table = with_cell(with_cell(policies(), "share", slice(10), 0), "claims", slice(10), -1e30)
    plain = TableSource.guess(table, "claims", "regression")
    weighted = plain.with_weighting("weight", "share").with_weighting("exposure", "exposure")
    assert weighted.feature_names == ["age"]
    assert rows_of(weighted) == [rows - set(range(1, 11)) for rows in rows_of(plain)]
    assert weighted.split(SAMPLING).why_dropped == {"whose weight or exposure is 0": 10}
    assert weighted.usual_loss == "poisson"
    assert "cannot be edited" in why_not_editable(weighted, weighted.split(SAMPLING))


@pytest.mark.parametrize(
    ("name", "rows", "value", "message"),
    [
        ("share", 4, -2, "row 5, column 'share': the weight -2 is negative"),
        ("share", 4, np.nan, "row 5, column 'share': the weight is missing"),
        ("share", slice(None), 0, "row 1, column 'share': the weight is 0, and so is every other"),
        ("exposure", slice(None), 0, "row 1, column 'exposure': the exposure is 0, and so is every other"),
        ("exposure", slice(1, None), 0, "column 'exposure': the exposure is 0, but the target is not"),
    ],
)
def test_a_bad_cell_is_named_in_either_file(name, rows, value, message):
    good, bad, roles = (
        policies(),
        with_cell(policies(1), name, rows, value),
        {"weight": "share", "exposure": "exposure"},
    )
    for first, second in ((bad, None), (good, bad)):
        with pytest.raises(InputError, match=message):
            TableSource.guess(first, validation=second, **roles).split(SAMPLING)


def test_a_role_needs_a_column_of_its_own_and_an_exposure_needs_a_number():
    source = TableSource.guess(policies())
    with pytest.raises(InputError, match="is the target, so it cannot be the weight"):
        source.with_weighting("weight", "claims")
    with pytest.raises(InputError, match="read as classes"):
        source.with_task("classification").with_weighting("exposure", "exposure")
    assert source.with_weighting("weight", "exposure").weighting == {"weight": "exposure"}


def test_roles_are_saved_and_pins_with_other_weights_are_not_ranked(tmp_path):
    plain = Experiment(TableSource.guess(policies(), ignore=["share"], validation=policies(1)))
    weighted = plain.with_source(plain.source.with_weighting("weight", "share"))
    ledger = Ledger().with_pins(live_candidates(plain)[:1])
    save_document(Document(weighted, ledger=ledger), tmp_path / "a.elab")
    again = open_document(tmp_path / "a.elab")
    assert again.experiment.source.weighting == {"weight": "share", "exposure": "exposure"}
    before, after = (each.source.split(SAMPLING).validation for each in (weighted, again.experiment))
    assert np.array_equal(before.weight, policies(1)["share"].values)
    assert np.array_equal(before.case_weights, after.case_weights)
    assert again.ledger.pins_for(again.experiment) == []
    assert again.ledger.pins[0].how_data_differs(again.experiment) == "t.csv, with the exposure exposure"


def test_a_version_1_file_keeps_its_task_loss_and_metric(tmp_path):
    for task, wanted in {"regression": ("squared", "rmse"), "classification": ("logistic", "error")}.items():
        experiment = Experiment(
            TableSource.guess(policies(), "claims", task).with_weighting("exposure", None)
        )
        ledger = opened(Ledger(), experiment)
        save_document(Document(experiment, ledger=ledger), tmp_path / "a.elab")
        members = members_of(tmp_path / "a.elab")
        members["experiment.json"]["version"] = 1
        old = open_document(write(tmp_path / "old.elab", members))
        assert (old.experiment.chosen_loss.name, old.experiment.chosen_metric.name) == wanted
        assert (old.experiment.source.task, old.experiment.source.exposure) == (task, None)
        assert old.ledger.opening_for(old.ledger.pins[0])
