import numpy as np
import pytest

from engine.experiment import Experiment
from engine.tables import TableSource, parse_table
from engine.tables.overview import PARTS, Overview


def overview(source):
    split = source.split(Experiment(source).sampling)
    own = Overview(source, split)
    list(own.summarise())
    return own, split


def table(rows, name="first"):
    return parse_table("size,kind,y\n" + "\n".join(rows), name)


def test_test_rows_are_in_no_cell_summary_or_order():
    rows = [f"{7.5 * at},{'ab'[at % 2]},{at / 3 if at else ''}" for at in range(21)]
    own, _ = overview(TableSource.guess(table(rows)).with_split("time"))
    assert own.counts == [12, 4, 4, 1]
    assert [own.text(row, 0) for row in (16, 17)] == ["120", None]
    assert own.summaries[0].text == "0 to 120"
    assert own.rows("", "size", descending=True).tolist() == [*range(16, -1, -1), 17, 18, 19, 20]
    assert own.rows("dropped").tolist() == [0]


def test_a_validation_file_follows_the_table_with_its_columns_matched():
    second = parse_table("y,kind,size\n1.5,c,9\n,a,8\n2.5,a,\n", "second")
    source = TableSource.guess(table(["1.5,a,1.1", "2.5,b,2.2", "4.5,a,3.3"]), validation=second)
    own, _ = overview(source)
    assert [PARTS[part] for part in own.parts] == [*["training"] * 3, "validation", "dropped", "validation"]
    assert own.numbers.tolist() == [1, 2, 3, 1, 2, 3]
    assert [[own.text(row, at) for at in range(3)] for row in (3, 5)] == [["9", "c", "1.5"], ["", "a", "2.5"]]


def test_simulated_cases_make_a_table():
    own, split = overview(Experiment().source)
    assert [(entry.name, entry.use) for entry in own.entries][-1] == (split.schema.target, "target")
    assert own.counts == [300, 2000, 5000, 0]
    assert float(own.text(300, 1)) == pytest.approx(split.validation.columns[1, 0])
    assert own.summaries[-1].counts.sum() == 2300
    assert np.all(own.parts[own.rows("test")] == PARTS.index("test"))
