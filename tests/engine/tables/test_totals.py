import pytest

from engine.tables import parse_table

HEADER = "region,visits,spend"
NORTH, SOUTH = ["North,3,10.5", "North,4,20", "North,9,31"], ["South,2,7", "South,8,40", "South,5,12"]
EXPORTS = {
    "subtotals": [*NORTH, "North Total,16,61.5", *SOUTH, "South Total,15,59", "Grand Total,31,120.5"],
    "subtotals above": ["Total North,16,61.5", *NORTH, "Total South,15,59", *SOUTH],
    "total first": ["Total,31,120.5", *NORTH, *SOUTH],
    "no label": [*NORTH, *SOUTH, ",31,120.5"],
    "one sum and no label": [*NORTH, *SOUTH, ",,120.5"],
    "unknown label": [*NORTH, *SOUTH, "Razem,31,120.5"],
    "a sum and a mean": [*NORTH, *SOUTH, "Total (6 shops),5.2,120.5"],
    "short notes": [*NORTH, *SOUTH, ",31,120.5", "", "Confidential,,", "Prepared by finance,,"],
    "dashes for units": [",-,-", *NORTH, *SOUTH],
}


@pytest.mark.parametrize("export", EXPORTS)
def test_only_the_cases_are_left(export):
    table = parse_table("\n".join([HEADER, *EXPORTS[export]]))
    assert table["spend"].values.tolist() == [10.5, 20, 31, 7, 40, 12]
    assert table["region"].levels == ("North", "South")
    assert [[HEADER, *EXPORTS[export]][line - 1] for line in table.lines] == NORTH + SOUTH
    assert table.notes[0].startswith("Skipped line")


@pytest.mark.parametrize("row", ["Total,6,25", "Total knee replacement,1,900", "East,31,44", ",7,9"])
def test_a_row_that_does_not_add_up_is_a_case(row):
    assert len(parse_table("\n".join([HEADER, *NORTH, row, *SOUTH]))) == 7
    assert len(parse_table("\n".join([HEADER, *NORTH, row, *SOUTH, row]))) == 8


def test_rare_ticks_are_not_sums():
    assert len(parse_table("a,b\n0,0\n1,1\n0,0\n0,0\n0,0\n0,0\n1,1")) == 7


def test_the_sums_of_a_long_table_are_found():
    rows = [(at % 7, at % 11) for at in range(20_000)]
    sums = [sum(own) for own in zip(*rows, strict=True)]
    table = parse_table("a,b\n" + "\n".join(f"{a},{b}" for a, b in [*rows, sums]))
    assert (len(table), table["b"].values.max()) == (20_000, 10)
