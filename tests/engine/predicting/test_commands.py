import json
from pathlib import Path

import numpy as np
import pytest

from engine import Dataset, Experiment, GradientBoosting, Ledger, TableSource, finished_board, read_table
from engine.evidence.choosing.candidates import Candidate
from engine.predicting.refitting import refit
from engine.saving.document import Document
from engine.saving.files import save_document
from engine.saving.model_file import open_model
from engine.tables import Column, Table
from main import main
from tests.engine.predicting.examples import TARGETS, experiment_on, houses, model_of, rows_of

QUICK = "--iterations 30 --forest-size 5"


def flags(target):
    return f"--target {target} {QUICK} " + " ".join(f"--ignore {name}" for name in TARGETS if name != target)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("houses.csv").write_text(houses())
    Path("new.csv").write_text(houses(40, seed=1))


@pytest.fixture
def run(capsys):
    def run(command, status=0):
        assert main(command.split()) == status
        return " ".join("".join(capsys.readouterr()).split())

    return run


def column(path, name):
    return np.array([float(row[name]) for row in rows_of(Path(path))])


def seen(run, command):
    return json.loads(run(f"compare {command} --json"))["data"]["test_rows_seen"]


def test_the_refit_has_every_labelled_row_and_the_judged_rounds():
    X = np.random.default_rng(0).normal(size=(200, 2)).round(3)
    y = (X[:, 0] + np.random.default_rng(1).normal(size=200)).round(3)
    lines = [f"{a},{b},{c}" for (a, b), c in zip(X, y, strict=True)]
    Path("t.csv").write_text("\n".join(["a,b,y", *lines, "1,1,"]))
    experiment = Experiment(TableSource.guess(table := read_table("t.csv")), forest_size=3, iterations=150)
    for chosen in (experiment, experiment.changed(gradient_boosting_round=7)):
        row = (board := finished_board(chosen)).row("gradient_boosting")
        assert row.members < 150
        model: GradientBoosting = chosen.models["gradient_boosting"].with_count(row.members)
        expected = model.fit(Dataset(X, y, "regression")).predict(X)
        assert np.array_equal(refit(board, row).predict(table)[0, :200], expected)
    assert row.members == 7


def test_next_month_is_predicted_from_the_latest_rows_and_the_scores_stay(run):
    days = np.datetime64("2020-01-01") + np.arange(330)
    lines = [f"{day},{at * 7 % 5},{10 * at + at * 7 % 5}" for at, day in enumerate(days)]
    Path("sales.csv").write_text("\n".join(["date,shop,sales", *lines[:300]]))
    Path("new.csv").write_text("\n".join(["date,shop,sales", *lines[300:]]))
    command = "compare sales.csv --split time --split-column date --forest-size 10"
    said = run(f"{command} --predict new.csv --predictions out.csv")
    assert column("out.csv", "random_forest").min() > 2700  # the training rows end at 1,800
    assert "refitted on all 300 labelled rows of sales.csv" in said
    assert said.startswith(run(command))


def test_fit_saves_the_leader_and_predict_agrees_with_compare(run):
    leader = json.loads(run(f"compare houses.csv {flags('sold')} --json"))["verdict"]["leader"]
    assert "refitted on all 300 labelled rows" in run(f"fit houses.csv {flags('sold')} -o m.elmodel")
    assert "probability of yes" in run(
        f"compare houses.csv {flags('sold')} --predict new.csv --predictions all.csv"
    )
    Path("houses.csv").unlink()
    run("predict m.elmodel new.csv -o out.csv")
    assert open_model("m.elmodel").key == leader
    assert list(rows_of(Path("out.csv"))[0]) == ["row", "id", "prediction", "probability of yes"]
    assert np.array_equal(column("out.csv", "probability of yes"), column("all.csv", leader))


def test_the_class_follows_the_saved_threshold_and_positive_class(run):
    run(f"fit houses.csv {flags('sold')} --model forest --positive no --miss-cost 4 -o m.elmodel")
    assert "“no” is called when its probability is 0.2" in run("predict m.elmodel new.csv -o out.csv")
    chances = column("out.csv", "probability of no")
    assert ((chances > 0.2) & (chances < 0.5)).any()
    assert [row["prediction"] == "no" for row in rows_of(Path("out.csv"))] == list(chances >= 0.2)


def test_a_rate_is_scaled_by_each_rows_exposure(run):
    command = f"houses.csv {flags('claims').replace('--ignore years', '--exposure years')}"
    run(f"fit {command} --model boost -o m.elmodel")
    run("predict m.elmodel new.csv -o out.csv")
    run(f"compare {command} --predict new.csv --predictions all.csv")
    assert column("out.csv", "prediction") == pytest.approx(
        column("out.csv", "rate") * column("new.csv", "years")
    )
    assert np.array_equal(column("out.csv", "prediction"), column("all.csv", "gradient_boosting"))
    Path("new.csv").write_text(Path("new.csv").read_text().replace("years", "other"))
    assert "one unit" in run("predict m.elmodel new.csv -o out.csv")
    assert np.array_equal(column("out.csv", "prediction"), column("all.csv", "gradient_boosting rate"))


def test_the_refit_keeps_the_case_weights(run):
    lines = [f"{at % 2},{10 * (at % 4 < 2)},{9 if at % 4 < 2 else 1}" for at in range(200)]
    Path("t.csv").write_text("\n".join(["x,y,w", *lines]))
    run(
        "fit t.csv --target y --task regression --weight w --loss squared --model boost --subsample 1 -o m.elmodel"
    )
    run("predict m.elmodel t.csv -o out.csv")
    assert column("out.csv", "prediction") == pytest.approx(9)


def test_pins_are_refitted_with_their_own_columns(run):
    experiment = experiment_on(read_table("houses.csv"), "price")
    live = experiment.changed(source=experiment.source.without(["town"]))
    pins = [Candidate(experiment, "gradient_boosting", 5), Candidate(live, "single_tree", 1)]
    save_document(Document(live, ledger=Ledger().with_pins(pins)), "h.elab")
    assert "Gradient boosting (pin 1) with 5 rounds" in run(
        "compare h.elab --predict new.csv --predictions all.csv"
    )
    assert main(["fit", "h.elab", "--model", "pin 1", "-o", "m.elmodel"]) == 0
    run("predict m.elmodel new.csv -o out.csv")
    assert np.array_equal(column("out.csv", "prediction"), column("all.csv", "pin 1"))
    Path("new.csv").write_text(Path("new.csv").read_text().replace("town", "other"))
    assert "(pin 1) is left out: new.csv lacks 'town'" in run(
        "compare h.elab --predict new.csv --predictions all.csv"
    )
    assert [name for name in rows_of(Path("all.csv"))[0] if name.startswith("pin")] == ["pin 2"]


@pytest.mark.parametrize("with_model_file", [False, True])
def test_sealed_rows_count_as_seen_in_any_file(run, with_model_file):
    table = f"houses.csv {flags('price')} --split time"
    command = f"compare {table} --predict new.csv --predictions out.csv"
    if with_model_file:
        run(f"fit {table} -o m.elmodel")
        command = "predict m.elmodel new.csv -o out.csv"
    header, *rows = (line.split(",") for line in houses().splitlines())
    fresh = [line.split(",") for line in houses(50, seed=1).splitlines()[1:]]
    for given, count in ((rows[:240] + fresh, 0), (fresh + rows[-7:][::-1], 7), (rows, 60)):
        Path("new.csv").write_text("\n".join(";".join(row[4:0:-1]) for row in [header, *given]))
        assert (f"{count} sealed test cases" in run(command).rpartition("Saved")[2]) == (count > 0)
        assert seen(run, table) == count


def test_new_rows_that_match_coarse_features_by_chance_open_nothing(run):
    for name, seed in (("t.csv", 0), ("new.csv", 1)):
        cells = np.random.default_rng(seed).integers(0, 6, (400, 4))
        np.savetxt(name, cells, "%d", ",", header="a,b,c,y", comments="")
    run(f"compare t.csv {QUICK} --predict new.csv --predictions out.csv")
    assert seen(run, f"t.csv {QUICK}") == 0
    run(f"compare t.csv {QUICK} --predict t.csv --predictions out.csv")
    assert seen(run, f"t.csv {QUICK}") == 80


def test_a_new_table_is_read_as_the_training_table_was(run):
    def line(at):
        day, size = f"{at % 28 + 1:02}/{at % 12 + 1:02}/2024", f"{at % 9},{at * 125 % 1000:03}"
        return f"{day};{size};{['NA', 'EU', 'APAC'][at % 3]};{at % 7},5;{at % 12 + at % 3 * 9}"

    Path("t.csv").write_text("\n".join(["day;size;region;other;y", *map(line, range(300))]))
    run(f"fit t.csv {QUICK} --split random --ignore other --model forest -o m.elmodel")
    Path("plain.csv").write_text("day,size,region\n2024-02-01,1.125,NA\n2024-12-25,2.5,EU\n")
    Path("new.csv").write_text("day;size;region\n01/02/2024;1,125;NA\n")
    run("predict m.elmodel plain.csv -o expected.csv")
    said = run("predict m.elmodel new.csv -o out.csv")
    assert column("out.csv", "prediction")[0] == column("expected.csv", "prediction")[0]
    assert "day first, as in training" in said
    assert "decimal comma, as in training" in said
    assert "blank" not in said


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("predict m.elmodel new.csv -o new.csv", "is an input file"),
        ("predict m.elmodel new.csv -o m.elmodel", "is an input file"),
        ("predict m.elmodel new.csv -o houses.csv", "may be the table that this model was made from"),
        ("predict m.elmodel new.csv -o no/out.csv", "Cannot write"),
        ("predict new.csv m.elmodel -o out.csv", "not a model file"),
        ("predict h.elab new.csv -o out.csv", "is an experiment"),
        ("compare m.elmodel", "is a saved model"),
        ("m.elmodel --depth 2", "takes no other options"),
        ("fit houses.csv -o houses.csv", "must end in .elmodel"),
        ("fit -o m.elmodel", "Give a FILE"),
        ("fit houses.csv --model best -o m.elmodel", "Choose among"),
    ],
)
def test_a_mistake_is_named_and_changes_no_file(run, command, complaint):
    run(f"fit houses.csv {flags('price')} --model tree -o m.elmodel")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert complaint in run(command, status=2)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_predicting_many_rows_shows_progress_and_can_be_cancelled():
    model, few = model_of("forest_number"), read_table("houses.csv")
    many = Table("many", tuple(Column(c.name, c.kind, np.tile(c.values, 300), c.levels) for c in few.columns))
    shares = []
    assert np.array_equal(model.predict(many, shares.append), np.tile(model.predict(few), 300))
    assert shares == sorted(shares)
    assert 0.5 < shares[-1] < 1
    with pytest.raises(ZeroDivisionError):
        model.predict(many, lambda share: 1 / (share < 0.3))


def test_an_empty_row_that_puts_predictions_out_of_step_is_named(run):
    run(f"fit houses.csv {flags('price')} -o m.elmodel")
    assert "out of step" not in run("predict m.elmodel new.csv -o out.csv")
    lines = Path("new.csv").read_text().splitlines()
    Path("gap.csv").write_text("\n".join([*lines[:4], "," * lines[0].count(","), *lines[4:]]))
    assert "Row 4 is on line 6" in run("predict m.elmodel gap.csv -o out.csv")
