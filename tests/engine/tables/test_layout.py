import pytest

from engine.tables import parse_table, read_table
from tests.engine.tables.test_reading import contents

ROWS = [f"{at + 0.5},{at * 7 % 5 + 10},{'yes' if at % 2 else 'no'}" for at in range(12)]
CLEAN = contents(parse_table("\n".join(["dose,age,well", *ROWS])))
BESIDE = [",,mean,6", ",,count,12", *[",,,"] * 10]


def wrapped(line):
    return '"' + line.replace('"', '""') + '"'


QUOTED = [row.replace("yes", '"yes"') for row in ROWS]
LAYOUTS = {
    "a side calculation": ["dose,age,well,,,", *map(str.__add__, ROWS, BESIDE)],
    "one with a title": ["dose,age,well,,Summary,", *map(str.__add__, ROWS, BESIDE)],
    "a remark beside a row": ["dose,age,well,", ROWS[0] + ",check", *(row + "," for row in ROWS[1:])],
    "a survey's second header": ["dose,age,well", ",Open-Ended Response,Response", *ROWS],
    "every line in quotes": [*map(wrapped, ["dose,age,well", *ROWS])],
    "some lines in quotes": ["dose,age,well", *(wrapped(row) if '"' in row else row for row in QUOTED)],
    "spaces and a tab": [
        "\t".join(row.rsplit(",", 1)).replace(",", "  ") for row in ["dose,age,well", *QUOTED]
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_table_is_found(layout):
    assert contents(parse_table("\n".join(LAYOUTS[layout]))) == CLEAN


def test_spaces_within_cells_between_tabs_stay():
    assert parse_table("week no\tsales\nWeek 1\t5\nWeek 2\t7").names == ["week no", "sales"]


@pytest.mark.parametrize(
    ("closing", "kept"),
    [("Mean SD", 0), ("Min Max Median N", 0), ("Total Average Std.Dev", 0), ("Max", 1), ("SD Total", 1)],
)
def test_rows_of_statistics_are_no_cases(closing, kept):
    rows = [f"{name},{at + 1},{at % 3}" for at, name in enumerate(["Al", "Bo", "Cy", "Di", *closing.split()])]
    assert len(parse_table("\n".join(["who,x,y", *rows]))) == 4 + kept


@pytest.mark.parametrize(
    "header",
    ["Plot,May,,June,\n,h,w,h,w", ",May,,June,\nPlot,h,w,h,w", "Plot,May,May,June,June\nPlot,h,w,h,w"],
)
def test_names_in_two_rows(header):
    table = parse_table(header + "\n1,2,3,4,5\n2,6,7,8,9")
    assert (table.names, len(table)) == (["Plot", "May h", "May w", "June h", "June w"], 2)


def test_a_name_that_recurs_in_its_column_is_a_value():
    rows = ["low,red,keep", "high,red,drop", "low,blue,keep", "low,red,keep"]
    assert len(parse_table("\n".join(rows))) == 4
    assert parse_table("\n".join(["size,hue,fate", *rows] * 2)).names == ["size", "hue", "fate"]


@pytest.mark.parametrize("town", ["Orléans", "España", "Þórshöfn", "Garðabær"])
def test_one_accented_word_among_many_plain_ones(tmp_path, town):
    rows = [
        f"{20 + at};{[town, 'Paris', 'Nice', 'Lyon'][at % 4]};{['oui', 'non'][at % 3 % 2]}"
        for at in range(40)
    ]
    (path := tmp_path / "a.csv").write_text("\n".join(["age;ville;achat", *rows]), encoding="cp1252")
    assert read_table(path)["ville"].text(0) == town
