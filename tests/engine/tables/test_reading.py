import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.common.errors import InputError
from engine.data.source import Sampling
from engine.tables import AmbiguityError, ReadOptions, TableSource, limits, parse_table, read_table
from engine.tables.summaries import summarise

CLEAN = "city,size,ok\nZürich,1.5,yes\nParis,2250.25,no\nRome,-3,yes\nParis,,no\n"
EXPECTED = {
    "city": ["Zürich", "Paris", "Rome", "Paris"],
    "size": ["1.5", "2250.25", "-3", ""],
    "ok": ["yes", "no", "yes", "no"],
}
HEADER, BODY = CLEAN.split("\n", 1)
SEMICOLONS = CLEAN.replace(",", ";")
SAME = {
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",,", ",NA,").replace(",", "   "),
    "padding": CLEAN.replace(",", " , "),
    "padded quotes": CLEAN.replace("Paris", '"Paris" '),
    "decimal comma": SEMICOLONS.replace(".", ","),
    "decimal comma under a title": "Sizes, by city\n" + SEMICOLONS.replace(".", ","),
    "quoted decimal comma": CLEAN.replace("1.5", '"1,5"').replace("2250.25", '"2.250,25"'),
    "currency": CLEAN.replace("1.5", "$1.50").replace("2250.25", '"$2,250.25"').replace("-3", "($3)"),
    "units": CLEAN.replace("5,", "5 kg,").replace("-3", "−3 kg"),
    "percent": CLEAN.replace("5,", "5%,").replace("-3", "-3%"),
    "declared separator": "sep=;\n" + SEMICOLONS,
    "title": "Survey,,\n,,\n" + CLEAN,
    "title with commas": "Sizes, in metres, by city, for 2024, all\n" + CLEAN,
    "export details": "Exported,2024-01-01\nRows,4\n\n" + CLEAN,
    "group names": "Place,Facts,Facts\n" + CLEAN,
    "row of units": f"{HEADER}\n,m,\n{BODY}",
    "total": CLEAN + "Total,2248.75,\n",
    "footnote": CLEAN + "\nSource: the census\n",
    "comment": CLEAN.replace("Rome", "# checked\nRome"),
    "header again": CLEAN.replace("Rome", f"{HEADER}\nRome"),
    "empty rows and columns": "".join(f",{line},\n,,,,\n" for line in CLEAN.splitlines()),
    "markdown": "".join(f"| {row} |\n" for row in f"{HEADER}\n---,---,---\n{BODY}".splitlines()).replace(
        ",", "|"
    ),
    "case and spacing": CLEAN.replace("Paris,,no", " PARIS.,?,No"),
    "spreadsheet error": CLEAN.replace(",,", ",#DIV/0!,"),
}


def contents(table):
    return {column.name: [column.text(row) for row in range(len(table))] for column in table.columns}


def column_of(*cells, separator=";", **options):
    text = f"a{separator}b\n" + "".join(f"{cell}{separator}{row}\n" for row, cell in enumerate(cells))
    return parse_table(text, options=ReadOptions(**options))["a"]


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it_reads_like_the_clean_one(text):
    table = parse_table(text)
    assert contents(table) == EXPECTED
    assert [column.kind for column in table.columns] == ["category", "number", "category"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(tmp_path, encoding):
    (path := tmp_path / "a.csv").write_bytes(CLEAN.encode(encoding))
    assert contents(read_table(path)) == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp1252", "España"),
        ("cp1252", "crème"),
        ("cp1252", "Müller"),
        ("cp932", "東京都"),
        ("cp1251", "Москва"),
    ],
)
def test_a_few_letters_in_a_windows_code_page(tmp_path, encoding, word):
    (path := tmp_path / "a.csv").write_text("city,n\n" + f"{word},1\nParis,2\n" * 3, encoding=encoding)
    assert read_table(path)["city"].text(0) == word


@pytest.mark.parametrize("price", ["£4000", '"£4,000.00"', "4000 €", "€4000", "4\xa0000"])
def test_prices_saved_by_a_western_spreadsheet(tmp_path, price):
    (path := tmp_path / "a.csv").write_text("price,n\n" + f"{price},1\n" * 50, encoding="cp1252")
    assert read_table(path)["price"].values.tolist() == [4000] * 50


@pytest.mark.parametrize("tail", ["Zürich,2\n", "東京都,2\n" * 30_000], ids=["one accent", "cut mid-letter"])
def test_other_letters_far_down_a_file(tmp_path, tail):
    (path := tmp_path / "a.csv").write_text("city,n\n" + "Paris,1\n" * 40_000 + tail, encoding="utf-8")
    assert read_table(path)["city"].levels == ("Paris", tail.split(",")[0])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234", "0.5"], [1.234, 0.5]),
        (["1.234", "0,5"], [1234, 0.5]),
        (["1,234", "0,125"], [1.234, 0.125]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1\xa0234,5", "2'000"], [1234.5, 2000]),
        (["12,34,567", "5-"], [1234567, -5]),
        (["$4,000", "$5,000"], [4000, 5000]),
        (["1,5E-3", "１２"], [0.0015, 12]),
        (["1.234"] * 20_000 + ["2,5"], [1234] * 20_000 + [2.5]),
        (["inf", "-", "2"], [np.nan, np.nan, 2]),
        (["06:30", "6:30 PM"], [6.5, 18.5]),
    ],
)
def test_numbers(cells, values):
    np.testing.assert_array_equal(column_of(*cells).values, values)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "7", "12"],
        ["1_2", "12", "1_3", "2_4"],
        ["5 kg", "300 g", "2 kg", "20 g"],
        ["1", "2", "3+"] * 30,
        ["1-2", "3-5", "6-9"],
        ["AA", "Aa", "aa"],
        ["None", "unknown", "Na"],
        ["12345678901234567891", "12345678901234567892"],
    ],
)
def test_labels_stay_as_written(cells):
    column = column_of(*cells)
    assert (column.kind, set(column.levels)) == ("category", set(cells))


@pytest.mark.parametrize(
    "written",
    ["2024-01-31", "31/01/2024", "1/31/24", "31.01.2024", "2024/1/31", "31-Jan-24", "January 31st, 2024"],
)
def test_dates(written):
    assert column_of(written, "").text(0) == "2024-01-31"


def test_times_and_zones():
    cells = "2024-01-31T12:00:00+02:00", "1/31/2024 10:00 AM", "2024-01-31 10:00:00 UTC"
    assert {column_of(*cells).text(row) for row in range(3)} == {"2024-01-31 10:00:00"}


def test_a_date_that_lost_its_format():
    assert contents(parse_table("Due date,n\n45306,45306\n")) == {"Due date": ["2024-01-15"], "n": ["45306"]}
    named = parse_table("day,created_at,steps per day\n45306,45306,45306\n")
    assert [column.kind for column in named.columns] == ["date", "date", "number"]


def test_other_columns_settle_a_doubt():
    table = parse_table("a;b;c;d\n1.234;0,5;01/02/2024;01/13/2024\n")
    assert (table["a"].text(0), table["c"].text(0)) == ("1234", "2024-01-02")


@pytest.mark.parametrize(
    ("text", "words", "results"),
    [
        ("a;b\n5;1\n1.234;2\n", "Line 3, column 'a'", {"point": ["5", "1.234"], "comma": ["5", "1234"]}),
        (
            "a,b\n01/02/2024,1\n",
            "Line 2, column 'a'",
            {"day-first": ["2024-02-01"], "month-first": ["2024-01-02"]},
        ),
        (
            "a,b\n1,1\n2,1\nabout 3,1\n4,1\n",
            "Line 4, column 'a': 'about 3'",
            {"missing": ["1", "2", "", "4"], "category": ["1", "2", "about 3", "4"]},
        ),
        ("a,b,c\n1,2,3\n4,5\n7,8,9\n", "Line 3 has 2 cells", {"skip": ["1", "7"], "pad": ["1", "4", "7"]}),
        ("a,b\n1,2\n4,5,6\n7,8\n", "Line 3 has 3 cells", {"skip": ["1", "7"]}),
    ],
)
def test_an_ambiguous_file_asks_and_every_answer_works(text, words, results):
    with pytest.raises(AmbiguityError, match=words) as caught:
        parse_table(text)
    answers = {choice: ReadOptions(**{caught.value.option: choice}) for choice in caught.value.choices}
    assert {
        choice: contents(parse_table(text, options=own))["a"] for choice, own in answers.items()
    } == results


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("p,p,p_2,p (2)\n1,2,3,4\n", ["p", "p (3)", "p_2", "p (2)"], 1),
        ("<b>,# rooms\n1,2\n", ["<b>", "# rooms"], 1),
        ("# rooms,price\n1,2\n", ["# rooms", "price"], 1),
        (",x\n0,5\n1,7\n", ["Column 1", "x"], 2),
        (",,,x\n0,1,2,5\n1,1,2,7\n", ["Column 1", "Column 2", "Column 3", "x"], 2),
        ('"x" "y"\n"1" 5 6\n"2" 7 8\n', ["Column 1", "x", "y"], 2),
        ("# x y\n5 6\n7 8\n", ["x", "y"], 2),
        ("5.1,3.5,a\n4.9,3,a\n6,2,b\n", ["Column 1", "Column 2", "Column 3"], 3),
        ("country,2022,2023\nChad,5,6\nPeru,7,9\n", ["country", "2022", "2023"], 2),
        ("colour,shape\nred,round\nblue,flat\n", ["colour", "shape"], 2),
        ("a,b,c\nNA,NA,x\n1,,\n1,2,y\n3,4,y\n", ["a", "b", "c"], 4),
        ("name,x,y\nAl,5,\nBo,,\nCy,1,2\nDi,3,4\n", ["name", "x", "y"], 4),
        ("brand,n\nTotal,1\nShell,2\nTotal,3\n", ["brand", "n"], 3),
        ("a, m;b, s\n1,5;2,5\n3,5;4,5\n", ["a, m", "b, s"], 2),
        ("n,tag;kind,m\n1,a;b,2\n3,c;d,4\n", ["n", "tag;kind", "m"], 2),
        ("Body mass\n1\n2\n", ["Body mass"], 2),
    ],
)
def test_headers(text, names, rows):
    table = parse_table(text)
    assert (table.names, len(table)) == (names, rows)


def test_lines_and_notes_account_for_what_was_skipped():
    table = parse_table('Title\n\na,b,c\n"two\nlines",1,2\n\nx,3,4\nTotal,4,6\n')
    assert table.lines.tolist() == [4, 7]
    assert table.notes == (
        "Skipped line 1: above the data.",
        "Skipped line 8: totals or notes below the data.",
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b"a,b\n", "no rows"),
        (b'a,b\n1,x\n2,"y\n3,z\n4,w\n', "Line 3 opens a quotation mark"),
        (b'a,b\n1,"x\n2,y\n3,"z\n', "Line 2 opens a quotation mark"),
        (b'[{"a": 1, "b": 2}]', "JSON"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither text nor a workbook"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"a,b\n1," + b"x" * 200_000, "Line 2 has a cell past the limit"),
        (b"a," * 1_100_000, "Line 1 is past the limit"),
        (b"a," * 30_000, "more than 20,000 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_names_the_cause(tmp_path, content, words):
    (path := tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(InputError, match=words):
        read_table(path)


def test_a_path_that_is_no_file(tmp_path):
    with pytest.raises(InputError, match="folder"):
        read_table(tmp_path)
    with pytest.raises(InputError, match="Cannot read"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_ROWS", "MAX_CELLS"])
def test_limits(tmp_path, monkeypatch, limit):
    (path := tmp_path / "a.csv").write_text(CLEAN, encoding="utf-8")
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(InputError, match="limit"):
        read_table(path)


def test_progress_rises_to_one_and_can_cancel(tmp_path):
    (path := tmp_path / "a.csv").write_text("a,b\n" + "1,x\n" * 20_000)
    fractions = []
    read_table(path, progress=fractions.append)
    assert fractions == sorted(fractions)
    assert (len(set(fractions)) > 5, fractions[-1]) == (True, 1)
    with pytest.raises(ZeroDivisionError):
        read_table(path, progress=lambda fraction: 1 / (fraction < 0.3))


PIECES = [
    *',,,;\t"\n\n\n\r .-1230#%$(\\\0',
    "NA",
    "1e999",
    "1e308",
    "2024-01-31",
    "01/02/03",
    "y",
    "Total",
    "²",
]
ODD_CELLS = st.sampled_from(
    ["", "0", "1", "2", "2.5", "-1e308", "1e308", "inf", "a", "b", "2024-01-31", "007"]
)
GRIDS = st.lists(st.lists(ODD_CELLS, min_size=3, max_size=3).map(",".join), max_size=40).map("\n".join)


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.binary() | (st.lists(st.sampled_from(PIECES), max_size=60).map("".join) | GRIDS).map(str.encode))
def test_any_bytes_end_in_a_split_or_a_one_line_message(tmp_path_factory, content):
    (path := tmp_path_factory.getbasetemp() / "any.csv").write_bytes(content)
    try:
        table = read_table(path)
        assert all(summarise(own).counts.sum() == own.present.size for own in table.columns)
        split = TableSource.guess(table).split(Sampling(0, 0, 0, 0, 0, 0, 0))
    except InputError as error:
        message = str(error)
    else:
        message = split.method
        assert len(split.train) + len(split.validation) + len(split.test) + split.dropped == len(table)
    assert len(message.splitlines()) == 1


@pytest.mark.parametrize(("code_page", "town"), [("cp1250", "Łódź"), ("cp1257", "Rīga"), ("cp1254", "Iğdır")])
def test_a_code_page_can_be_chosen_but_does_not_overrule_unicode(tmp_path, code_page, town):
    for encoding in (code_page, "utf-8", "utf-16"):
        (path := tmp_path / "towns.csv").write_text(f"town,size\n{town},1\n{town},2\n", encoding=encoding)
        assert read_table(path, options=ReadOptions(encoding=code_page))["town"].levels == (town,)


@pytest.mark.parametrize("name", ["klingon", "hex"])
def test_an_unknown_encoding_is_refused(tmp_path, name):
    (path := tmp_path / "towns.csv").write_text(CLEAN, encoding="cp1252")
    with pytest.raises(InputError, match=f"no encoding '{name}'"):
        read_table(path, options=ReadOptions(encoding=name))


def test_identifiers_keep_their_case():
    codes = [f"k{at}{letter}" for at in range(20) for letter in "aA"]
    column = parse_table("\n".join(["key,x", *(f"{code},1" for code in codes)]))["key"]
    assert [column.text(row) for row in range(40)] == codes
