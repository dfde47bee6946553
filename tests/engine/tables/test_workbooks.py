import zipfile

import pytest

from engine.common.errors import InputError
from engine.tables import AmbiguityError, ReadOptions, read_table, sheet_names

RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def zipped(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return path


def xlsx_cell(address, value):
    if isinstance(value, bytes):
        return f'<c r="{address}"{value.decode()}</c>'
    if isinstance(value, str):
        return f'<c r="{address}" t="inlineStr"><is><t>{value}</t></is></c>'
    return f'<c r="{address}"><v>{value}</v></c>'


def xlsx(folder, merged="Z1:Z1", hidden=(), settings="", **sheets):
    states = {name: "hidden" if name in hidden else "visible" for name in sheets}
    tabs = "".join(
        f'<sheet name="{name}" sheetId="{at + 1}" r:id="{name}" state="{states[name]}"/>'
        for at, name in enumerate(sheets)
    )
    links = "".join(
        f'<Relationship Id="{name}" Type="{RELATION}/worksheet" Target="worksheets/{name}.xml"/>'
        for name in sheets
    )
    root = f'<Relationship Id="a" Type="{RELATION}/officeDocument" Target="xl/workbook.xml"/>'
    parts = {
        "_rels/.rels": f"<Relationships>{root}</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns:r="{RELATION}"><sheets>{tabs}</sheets>{settings}</workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
    }
    for name, cells in sheets.items():
        rows = "".join(
            f'<row hidden="{cell[0] in hidden:d}">{xlsx_cell(*cell)}</row>' for cell in cells.items()
        )
        merges = f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>'
        parts[f"xl/worksheets/{name}.xml"] = f"<worksheet><sheetData>{rows}</sheetData>{merges}</worksheet>"
    return zipped(folder / "book.xlsx", parts)


def ods(folder, rows):
    table = f'<table:table table:name="One">{rows}</table:table>'
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f"<office:document-content>{table}</office:document-content>",
    }
    return zipped(folder / "book.ods", parts)


def ods_row(attributes, rows=1, columns=1):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}" {attributes}></table:table-cell>'
    return f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'


DATA = {"B3": "x", "C3": "y", "B4": 1.234, "C4": "a", "B5": 2, "C5": "b"}


def test_a_cover_sheet_is_passed_over_unless_it_is_asked_for(tmp_path):
    path = xlsx(tmp_path, Cover={"A1": "About", "A2": "Notes"}, Blank={}, Data=DATA)
    table = read_table(path)
    assert sheet_names(path) == ["Cover", "Blank", "Data"]
    assert (table.name, table.names, table.lines.tolist()) == ("book.xlsx (Data)", ["x", "y"], [4, 5])
    assert table["x"].values.tolist() == [1.234, 2]
    assert read_table(path, "cover").names == ["About"]
    with pytest.raises(InputError, match="empty"):
        read_table(path, "Blank")
    with pytest.raises(InputError, match=r"no sheet 'Other'\. Its sheets are 'Cover', 'Blank', 'Data'"):
        read_table(path, "Other")


def test_numbers_kept_as_text_follow_their_own_decimal_mark(tmp_path):
    cells = {"A1": "x", "B1": "y", "A2": "1.400", "B2": "2,5", "A3": "7", "B3": "1"}
    assert read_table(xlsx(tmp_path, One=cells))["x"].values.tolist() == [1400, 7]


def test_a_merged_cell_belongs_to_every_row_that_it_spans(tmp_path):
    column = read_table(xlsx(tmp_path, "C5:C6", One=DATA | {"B6": 3, "B7": 4}))["y"]
    assert [column.text(row) for row in range(4)] == ["a", "b", "b", ""]


def test_ods_with_dates_and_a_vast_empty_margin(tmp_path):
    name = ods_row('office:value-type="string" office:string-value="day"')
    dates = ods_row('office:value-type="date" office:date-value="2024-01-31"', rows=2)
    table = read_table(ods(tmp_path, name + dates + ods_row("", 1_000_000, 1000)))
    assert (len(table), table["day"].kind, table["day"].text(1)) == (2, "date", "2024-01-31")


def test_a_small_file_that_would_fill_the_memory_is_refused(tmp_path):
    far_cell = xlsx(tmp_path, One=DATA | {"XFD1048576": 1})
    repeats = ods(tmp_path, ods_row('office:value-type="float" office:value="1"', 1_048_576, 16_384))
    for path in (far_cell, repeats):
        with pytest.raises(InputError, match="1,048,576 rows by 16,384 columns"):
            read_table(path)


def test_cancelling_is_not_mistaken_for_damage(tmp_path):
    with pytest.raises(ZeroDivisionError):
        read_table(xlsx(tmp_path, One=DATA), progress=lambda _: 1 / 0)


def test_a_workbook_cut_short_anywhere_is_reported(tmp_path):
    content = (path := xlsx(tmp_path, One=DATA)).read_bytes()
    for length in range(4, len(content) - 10, 37):
        path.write_bytes(content[:length])
        with pytest.raises(InputError, match="damaged"):
            read_table(path)


def test_a_merged_cell_in_ods_belongs_to_every_row_that_it_spans(tmp_path):
    def text(words, rows=1):
        span = f'table:number-rows-spanned="{rows}" office:value-type="string"'
        return f'<table:table-cell {span} office:string-value="{words}"></table:table-cell>'

    firsts = [text("region"), text("North", 2), "<table:covered-table-cell/>", "<table:table-cell/>"]
    rows = (
        f"<table:table-row>{first}{text(own)}</table:table-row>"
        for first, own in zip(firsts, "x123", strict=True)
    )
    column = read_table(ods(tmp_path, "".join(rows)))["region"]
    assert [column.text(row) for row in range(3)] == ["North", "North", ""]


def test_one_long_text_in_many_cells_is_refused(tmp_path):
    text, uses = "a" * 1_000_000, '<c t="s"><v>1</v></c>' * 3000
    parts = {
        "xl/sharedStrings.xml": f"<sst><si><t>b</t></si><si><t>{text}</t></si></sst>",
        "xl/worksheets/One.xml": f"<row>{uses}</row>",
    }
    repeated = ods_row('office:value-type="string"', 3000).replace(
        "></table:table-c", f">{text}</table:table-c"
    )
    for path in (zipped(tmp_path / "book.xlsx", parts), ods(tmp_path, repeated)):
        with pytest.raises(InputError, match=r"text of a sheet comes to \d\.\d\d GB"):
            read_table(path)


def grid(*rows):
    return {
        f"{letter}{at}": cell
        for at, row in enumerate(rows, 1)
        for letter, cell in zip("ABCD", row, strict=False)
    }


def test_a_sheet_that_describes_the_columns_is_passed_over(tmp_path):
    names = ["dose", "age", "mass", "well"]
    about, data = (
        grid(["Variable", "Meaning"], *([name, "As noted"] for name in names)),
        grid(names, *[range(4)] * 5),
    )
    assert read_table(xlsx(tmp_path, About=about, Data=data)).origin.sheet == "Data"
    assert read_table(xlsx(tmp_path, Train=data, Test=grid(names, *[range(4)] * 50))).origin.sheet == "Train"


def test_hidden_rows_are_read_and_hidden_sheets_only_if_chosen(tmp_path):
    path = xlsx(tmp_path, hidden=("Old", "B5"), Old=grid("ab", *[[1, 2]] * 9), Data=DATA)
    table = read_table(path)
    assert table["x"].values.tolist() == [1.234, 2]
    assert table.notes == (
        "Read 1 hidden row like the others.",
        "Hidden sheets are read only if chosen: 'Old'.",
    )
    assert len(read_table(path, "Old")) == 9


@pytest.mark.parametrize(
    ("formula", "settings"),
    [
        (b"><f>1+1</f><v/>", ""),
        (b"><f>1+1</f>", ""),
        (b"><f>1+1</f><v>0</v>", '<calcPr fullCalcOnLoad="1"/>'),
    ],
)
def test_a_formula_that_was_never_calculated_is_asked_about(tmp_path, formula, settings):
    path = xlsx(tmp_path, settings=settings, One=DATA | {"B5": formula})
    with pytest.raises(AmbiguityError, match="1 formula without a stored value, from line 5, column 2"):
        read_table(path)
    table = read_table(path, options=ReadOptions(stray_text="missing"))
    assert (table["x"].text(1), len(table.notes)) == ("", 1)


def test_a_calculated_formula_gives_its_value(tmp_path):
    cells = DATA | {"B5": b"><f>1-1</f><v>0</v>", "C5": b' t="str"><f>""</f><v></v>'}
    assert read_table(xlsx(tmp_path, One=cells))["x"].values.tolist() == [1.234, 0]


def test_hidden_rows_and_formulas_in_ods(tmp_path):
    rows = ods_row('office:value-type="string" office:string-value="wait"')
    rows += ods_row('office:value-type="float" office:value="3"', 2).replace(
        "row ", 'row table:visibility="filter" '
    )
    assert read_table(ods(tmp_path, rows)).notes == ("Read 2 hidden rows like the others.",)
    formula = '<table:table-row><table:table-cell table:formula="of:=1+1"/></table:table-row>'
    with pytest.raises(AmbiguityError, match="from line 4"):
        read_table(ods(tmp_path, rows + formula))


def test_durations_keep_their_sign_and_their_days(tmp_path):
    path = xlsx(tmp_path, One=grid(["delay"], [b' s="0"><v>-0.125</v>'], [b' s="0"><v>1.5</v>']))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/styles.xml", '<styleSheet><cellXfs><xf numFmtId="46"/></cellXfs></styleSheet>')
    assert read_table(path)["delay"].values.tolist() == [-3, 36]
