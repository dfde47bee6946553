import pytest

from engine.common.errors import InputError
from engine.tables import TableSource, parse_table
from tests.engine.tables.test_reading import contents

ARFF = """% Sightings, by day
@RELATION 'two birds'

@attribute 'wing span' REAL % in cm
@attribute class {0,1}
@attribute\t"seen on" date "dd/MM/yyyy HH:mm"
@attribute call {NA, 'it\\'s, loud', a, A}
@DATA
"""


def test_arff():
    table = parse_table(
        ARFF + "1.250, 1, '01/02/2024 06:30', 'it\\'s, loud'\n% no more\n?,0,?,NA,{3}\n2,0,?,a\n3,0,?,A"
    )
    assert contents(table) == {
        "wing span": ["1.25", "", "2", "3"],
        "class": ["1", "0", "0", "0"],
        "seen on": ["2024-02-01 06:30:00", "", "", ""],
        "call": ["it's, loud", "NA", "a", "A"],
        "row weight": ["1", "3", "1", "1"],
    }
    assert [column.kind for column in table.columns] == ["number", "category", "date", "category", "number"]
    assert (table.target, table.lines.tolist()) == ("class", [9, 11, 12, 13])


def test_a_sparse_row_leaves_out_zeros_and_first_labels():
    header = "@relation r\n@attribute x numeric\n@attribute z integer\n@attribute kind {ham, spam}\n@data\n"
    table = parse_table(header + "{0 2.5, 2 spam}\n{}\n{1 ?}, {2}")
    assert contents(table) == {
        "x": ["2.5", "0", "0"],
        "z": ["0", "0", ""],
        "kind": ["spam", "ham", "ham"],
        "row weight": ["1", "1", "2"],
    }
    assert table.target == "kind"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("@relation r\n@attribute bag relational\n@data", "Line 2 is not an ARFF attribute"),
        ("@relation r\n@attribute x real", "no line @data"),
        (ARFF, "no rows"),
        (ARFF + "1,0,yesterday,a", "Line 9 does not fit"),
        (ARFF + "{7 1}", "Line 9 does not fit"),
        (ARFF + "1,0,?,a\n1,0", "Line 10 has 2 cells"),
    ],
)
def test_broken_arff_names_the_line(text, words):
    with pytest.raises(InputError, match=words):
        parse_table(text)


@pytest.mark.parametrize(
    "header",
    [
        "legs\tname\tmass\tcage\nd\ts\tc\tc\nclass\tmeta\t\ti",
        "legs\tname\tmass\tcage\n2 4\tstring\tcontinuous\t\nc\tm\tunit=kg\tignore",
        "cD#legs\tmS#name\tmass\ti#cage",
    ],
)
def test_orange(header):
    table = parse_table(header + "\n2\then\t1.250\t7\n4\tcat\t?\t8\n")
    assert contents(table) == {
        "legs": ["2", "4"],
        "name": ["hen", "cat"],
        "mass": ["1.25", ""],
        "cage": ["7", "8"],
    }
    assert (table.target, table.ignored, table["legs"].kind) == ("legs", ("name", "cage"), "category")


@pytest.mark.parametrize(
    "text",
    [
        "A title\t\t\n\t\t\nkind\tx\tz\nd\tc\tc\nclass\t\t\na\t1\t2\nb\t3\t4",
        "kind\tx\tz\nd\tc\tc\n  \nclass\t\t\na\t1\t2\n  \nb\t3\t4",
        "```tab\nkind\tx\tz\nd\tc\tc\nclass\t\t\na\t1\t2\nb\t3\t4\n```",
        "kind\tx\tz\t\nd\tc\tc\t\nclass\t\t\t\na\t1\t2\t\nb\t3\t4\t",
        "kind\tx\tz\nd\tc\tchecked\nclass\t\tchecked\na\t1\t2\nb\t3\t4",
    ],
    ids=["title", "blank lines", "fence", "closing tabs", "unknown words"],
)
def test_an_untidy_orange_header_is_still_no_data(text):
    table = parse_table(text)
    assert contents(table) == {"kind": ["a", "b"], "x": ["1", "3"], "z": ["2", "4"]}
    assert (table.target, table.ignored) == ("kind", ())


def test_orange_without_flags():
    assert len(parse_table("x\ty\nc\td\n\n1\ta\n2\tb")) == 2


def test_letters_as_data_are_not_orange_types():
    assert len(parse_table("cap,stem\nc,d\nc,m\nd,w")) == 3


@pytest.mark.parametrize(("first", "weight"), [("3", "w"), ("?", None)])
def test_the_weight_that_an_orange_file_declares_is_used_if_it_can_be(first, weight):
    source = TableSource.guess(
        parse_table(f"x\tw\ty\nc\tc\tc\n\tweight\tclass\n1\t{first}\t2.5\n3\t1\t4\n7\t2\t5")
    )
    assert (source.weight, source.feature_names) == (weight, ["x"])


def test_the_weights_of_an_arff_files_rows_weigh_them():
    header = "@relation r\n@attribute x real\n@attribute kind {only}\n@attribute y real\n@data\n"
    rows = "".join(f"{at % 7},only,{at / 3}\n" for at in range(200))
    assert parse_table(header + rows).names == ["x", "kind", "y"]
    table = parse_table(header + rows + "1,only,2.5,{4} % heavy\n{0 3, 2 7}, {0.5}")
    assert table["row weight"].values.tolist() == [1] * 200 + [4, 0.5]
    source = TableSource.guess(table)
    assert (source.weight, source.target, source.feature_names) == ("row weight", "y", ["x"])
    with pytest.raises(InputError, match=r"Line 6 .* 2 values, not 3"):
        parse_table(header + "1,only,{4}")
