import csv

import numpy as np
import pytest

from engine.common.errors import InputError
from engine.tables.reading import read_table
from engine.tables.writing import write_csv


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    labels = ["=1+1", "-1", " @x", "-2+3", "a;=1", "é,\n"]
    write_csv(path := tmp_path / "a.csv", {"+y": labels, "p": np.array([-0.1, np.nan, 1e-20, 1 / 3, 0, 0])})
    with path.open(encoding="utf-8-sig", newline="") as file:
        texts, numbers = zip(*csv.reader(file), strict=True)
    assert texts == ("'+y", "'=1+1", "-1", "' @x", "'-2+3", "a;'=1", "é,\n")
    assert numbers[:5] == ("p", "-0.1", "", "1e-20", repr(1 / 3))


def test_a_byte_order_mark_tells_excel_the_encoding_and_stays_out_of_the_first_name(tmp_path):
    write_csv(path := tmp_path / "a.csv", {"Größe, m": [1.5, 2.5], "town": ["Łódź", "東京"]})
    assert path.read_bytes().startswith(b'\xef\xbb\xbf"Gr\xc3\xb6')
    table = read_table(path)
    assert (list(table.names), table.columns[1].text(0)) == (["Größe, m", "town"], "Łódź")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    class FullDisk:
        def __str__(self):
            raise OSError(28, "No space left on device")

    (path := tmp_path / "a.csv").write_text("old")
    with pytest.raises(InputError, match="No space left"):
        write_csv(path, {"a": [1, FullDisk()]})
    assert ([*tmp_path.iterdir()], path.read_text()) == ([path], "old")


@pytest.mark.parametrize("name", ["absent/a.csv", "."])
def test_a_place_that_cannot_take_a_file(tmp_path, name):
    with pytest.raises(InputError, match="Cannot write"):
        write_csv(tmp_path / name, {"a": [1]})
