import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

from engine.common.errors import InputError
from engine.evidence.choosing.board import finished_board
from engine.experiment import Experiment
from engine.predicting.refitting import refit, refit_to_keep
from engine.saving.model_file import open_model, save_model
from engine.tables import TableSource, parse_table
from main import main
from tests.engine.predicting.examples import KINDS, board_and_row, experiment_on, houses, model_of, rows_of

FROZEN = Path(__file__).parent / "version_1"


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_model_gives_exactly_the_numbers_of_its_refit(kind, tmp_path):
    board, row = board_and_row(kind)
    save_model(refit_to_keep(board, row), path := tmp_path / "a.elmodel")
    opened, new = open_model(path), parse_table(houses() + houses(200, seed=1).partition("\n")[2])
    assert np.array_equal(opened.predict(new), refit(board, row).predict(new))
    assert (opened.costs, opened.validation.score) == (board.experiment.costs, row.validation_score)
    save_model(opened, again := tmp_path / "b.elmodel")
    assert again.read_bytes() == path.read_bytes()


@pytest.mark.parametrize("kind", [*KINDS, "weighted_european"])
def test_a_model_file_of_version_1_gives_the_numbers_that_it_always_gave(kind, tmp_path):
    """Never write these files again."""
    output, rows = tmp_path / "out.csv", "new.csv" if kind in KINDS else "new_european.csv"
    assert main(["predict", str(FROZEN / f"{kind}.elmodel"), str(FROZEN / rows), "-o", str(output)]) == 0
    for found, expected in zip(rows_of(output), rows_of(FROZEN / f"{kind}.csv"), strict=True):
        for name, text in expected.items():
            assert found[name] == text or float(found[name]) == pytest.approx(float(text), rel=1e-12)


def test_a_model_with_no_members_is_its_start(tmp_path):
    table = parse_table(houses())
    board = finished_board(experiment_on(table, "price"), position=0)
    save_model(refit_to_keep(board, board.row("gradient_boosting")), path := tmp_path / "a.elmodel")
    assert open_model(path).predict(table)[0] == pytest.approx(table["price"].values.mean())


def test_it_holds_no_row_and_no_rare_label(tmp_path):
    sizes = []
    for rows in (1500, 6000):
        table = parse_table(houses(rows))
        save_model(refit_to_keep(*board_and_row("boosted_number", table)), path := tmp_path / "a.elmodel")
        with zipfile.ZipFile(path) as file:
            content = b"".join(map(file.read, file.namelist()))
        assert b"Ann" in content
        assert b"Agent" not in content
        assert b"H0-" not in content
        assert not any(price.tobytes() in content for price in table["price"].values)
        sizes.append(len(content))
    assert sizes[1] < 1.1 * sizes[0]


def test_a_rare_label_that_looks_like_a_common_one_stays_apart():
    rows = [f"{'007' if at == 0 else '7' if at % 2 else 'x'},{at % 2 * 10 + at % 7}" for at in range(400)]
    table = parse_table("code,y\n" + "\n".join(rows))
    board = finished_board(Experiment(TableSource.guess(table), iterations=5, forest_size=3))
    row = board.row("gradient_boosting")
    assert np.array_equal(refit_to_keep(board, row).predict(table), refit(board, row).predict(table))


@pytest.fixture(scope="module")
def members(tmp_path_factory):
    save_model(model_of("boosted_two_classes"), path := tmp_path_factory.mktemp("model") / "a.elmodel")
    with zipfile.ZipFile(path) as file:
        return {name: file.read(name) for name in file.namelist()}


def spoiled(members, path, place, value):
    """`place` is a path in the JSON. If it runs into an array, its last step is a position in that."""
    members, holder = dict(members), (manifest := json.loads(members["model.json"]))
    *steps, last = place
    for step in steps:
        holder = holder[step]
    if "member" in holder and isinstance(last, int):
        array = np.frombuffer(members[holder["member"]], holder["type"]).copy()
        array[last] = value
        members[holder["member"]] = array.tobytes()
    else:
        holder[last] = value
    with zipfile.ZipFile(path, "w") as file:
        for name, content in (members | {"model.json": json.dumps(manifest)}).items():
            file.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("place", "value", "complaint"),
    [
        (("version",), 2, "newer Ensemble Lab"),
        (("format",), "ensemble-lab experiment", "not a model file"),
        (("trees", "left", 0), 0, "trees.left leads backwards"),
        (("trees", "left", 0), 2**31 - 1, "trees.left leads backwards, or out of its tree"),
        (("trees", "left", 0), -1, "trees.left"),
        (("trees", "left", 0), 2, "two parents"),
        (("trees", "features", 0), 4, "refers to no feature"),
        (("trees", "features", 0), -2, "refers to no feature"),
        (("trees", "features", 0), -1, "leaves"),
        (("trees", "features", -1), 0, "leaves"),
        (("trees", "sizes", 0), 2**31 - 1, "trees.features must have the shape"),
        (("trees", "sizes", 0), -1, "impossible size"),
        (("trees", "values", 0), np.nan, "impossible number"),
        (("trees", "value_outputs", 0), 1, "refers to no output"),
        (("trees", "value_counts", 0), 2, "too many values"),
        (("trees", "trees_per_member"), 2, "does not suit the start"),
        (("trees", "start"), [0, 0, 0], "does not suit the classes"),
        (("trees", "combination"), "exponential", "does not suit the target"),
        (("trees", "combination"), "median", "trees.weights"),
        (("schema", "features", 2, "groups", 0), 900, "left_groups must have the shape"),
        (("schema", "features", 2, "groups"), [], "one group for each level"),
        (("schema", "features", 0, "range"), [0, 1e300], "range is impossible"),
        (("decision", "threshold"), 0.9, "does not follow from the costs"),
        (("decision", "positive_class"), "no", "second of two classes"),
        (("sealed",), "../recent", "sealed"),
    ],
)
def test_what_is_wrong_with_a_file_is_named(members, tmp_path, place, value, complaint):
    with pytest.raises(InputError, match=f"Cannot open a.elmodel.*{complaint}"):
        open_model(spoiled(members, tmp_path / "a.elmodel", place, value))


def test_a_file_that_is_cut_short_or_of_another_kind_is_refused(members, tmp_path):
    whole = spoiled(members, path := tmp_path / "a.elmodel", ("key",), "any").read_bytes()
    experiment = (FROZEN.parents[1] / "saving" / "version_1" / "table.elab").read_bytes()
    for content, complaint in {
        b"": "it is empty",
        b"a,b\n1,2": "not a model file",
        whole[:-99]: "cut short",
        experiment: "'model.json' is missing",
    }.items():
        path.write_bytes(content)
        with pytest.raises(InputError, match=complaint):
            open_model(path)
