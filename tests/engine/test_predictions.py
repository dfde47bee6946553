import csv
import sys

import numpy as np
import pytest

from engine.experiment import Experiment
from engine.saving.document import Document
from engine.saving.files import save_document
from engine.tables import TableSource, read_table
from main import main

QUICK = ["--iterations", "20", "--forest-size", "10"]


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def houses(tmp_path):
    random = np.random.default_rng(0)
    lines = [
        f"{at + 1},{random.normal():.4f},{['east', 'north', 'west'][at % 3]},{10 * (at % 3) + random.normal():.4f}"
        for at in range(90)
    ]
    (path := tmp_path / "houses.csv").write_text("id,size,town,price\n" + "\n".join(lines))
    return path


def predict(houses, new, output):
    return main(["compare", str(houses), *QUICK, "--predict", str(new), "--predictions", str(output)])


def test_a_new_file_is_matched_by_name(houses, tmp_path):
    assert predict(houses, houses, tmp_path / "plain.csv") == 0
    cases = rows_of(houses)
    expected = [
        own for own in rows_of(tmp_path / "plain.csv") if cases[int(own["row"]) - 1]["town"] != "east"
    ]
    chosen = [cases[int(own["row"]) - 1] for own in expected]
    lines = [f"{own['town'].upper()};x;{own['size'].replace('.', ',')};=A{own['id']}" for own in chosen]
    (new := tmp_path / "new.csv").write_text("Town;extra;size;id\n" + "\n".join(lines))
    assert predict(houses, new, tmp_path / "out.csv") == 0
    saved = rows_of(tmp_path / "out.csv")
    assert list(saved[0]) == ["row", "id", "adaboost", "gradient_boosting", "random_forest"]
    assert [own["id"] for own in saved] == [f"'=A{own['id']}" for own in chosen]
    for model in ("adaboost", "gradient_boosting", "random_forest"):
        assert [float(own[model]) for own in saved] == pytest.approx([float(own[model]) for own in expected])


def test_one_new_row_with_a_gap_and_an_unseen_level_is_predicted(houses, tmp_path):
    (new := tmp_path / "new.csv").write_text("size,town\n,south\n")
    assert predict(houses, new, tmp_path / "out.csv") == 0
    (saved,) = rows_of(tmp_path / "out.csv")
    assert -5 < float(saved["random_forest"]) < 25


def test_an_absent_column_is_named(houses, tmp_path, capsys):
    (new := tmp_path / "new.csv").write_text("size,other\n1,2\n3,4\n")
    assert predict(houses, new, tmp_path / "out.csv") == 2
    assert "lacks 'town'" in capsys.readouterr().err
    assert not (tmp_path / "out.csv").exists()


def test_the_new_file_is_never_overwritten(houses, tmp_path, capsys):
    (new := tmp_path / "new.csv").write_text(text := "size,town\n1,west\n")
    link = tmp_path / "link.csv"
    (link.hardlink_to if sys.platform == "win32" else link.symlink_to)(
        new
    )  # there the other needs a privilege
    assert predict(houses, new, link) == 2
    assert "is an input file" in capsys.readouterr().err
    assert new.read_text() == text


def test_predictions_need_somewhere_to_go(houses, capsys):
    assert main(["compare", str(houses), "--predict", str(houses)]) == 2
    assert "--predictions" in capsys.readouterr().err


def test_lines_skipped_in_a_new_file_are_reported(houses, tmp_path, capsys):
    (new := tmp_path / "new.csv").write_text("For sale in May\n\nsize,town\n" + "1,west\n2,east\n" * 4)
    assert predict(houses, new, tmp_path / "out.csv") == 0
    assert "new.csv: Skipped line 1" in capsys.readouterr().out


def test_a_saved_experiment_copies_the_identifiers_that_it_never_held(houses, tmp_path):
    save_document(
        Document(Experiment(TableSource.guess(read_table(houses)))), saved := tmp_path / "houses.elab"
    )
    (new := tmp_path / "new.csv").write_text("id,size,town,price,agent\nH7,1.5,east,,Ann\nH9,2,west,,Ann\n")
    assert predict(saved, new, tmp_path / "out.csv") == 0
    rows = rows_of(tmp_path / "out.csv")
    assert list(rows[0]) == ["row", "id", "adaboost", "gradient_boosting", "random_forest"]
    assert [own["id"] for own in rows] == ["H7", "H9"]


def test_json_output_still_reports_what_was_skipped(houses, capsys):
    houses.write_text("Houses sold\n" + houses.read_text())
    assert main(["compare", str(houses), *QUICK, "--json"]) == 0
    assert capsys.readouterr().err == "houses.csv: Skipped line 1: above the data.\n"


def test_a_fault_in_the_new_file_names_that_file(houses, tmp_path, capsys):
    (new := tmp_path / "new.csv").write_text("size,town\n")
    assert predict(houses, new, tmp_path / "out.csv") == 2
    assert "new.csv: The table has column names but no rows" in capsys.readouterr().err
