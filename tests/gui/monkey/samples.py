"""Small files of every kind that the window opens, some of them awkward."""

import shutil
from pathlib import Path

from tests.engine.tables.test_workbooks import ods, xlsx

_TESTS = Path(__file__).parents[2]
_ROWS = [(at * 37 % 101 / 10, at * 53 % 89, "pq"[at * 37 % 101 + at % 30 > 60]) for at in range(70)]
TEXTS = {
    "two rows.csv": "x,y\n1,a\n2,b\n",
    "one class.csv": "x,y\n" + "".join(f"{at % 7},a\n" for at in range(40)),
    "constant target.csv": "x,z,y\n" + "".join(f"{at % 7},{at % 5}.5,3.5\n" for at in range(40)),
    "huge and tiny.csv": "a,b,c,y\n"
    + "".join(f"{at % 9}e300,{at % 7}e-300,,{at % 31}.5e20\n" for at in range(90)),
    "infinite.csv": "a,b,y\n"
    + "".join(f"{('inf', '-inf', at % 11)[min(at % 9, 2)]},{at % 4}.1,{at % 3}\n" for at in range(90)),
    "mixed.csv": "<b>,when,a & b,=y\n"
    + "".join(
        f"{'pqr?'[at % 4]},2020-{at // 28 + 1:02}-{at % 28 + 1:02},{at * 7 % 13},{'uvwx'[at * at % 7 % 4]}\n"
        for at in range(200)
    ),
    "one category.csv": "kind,y\n" + "".join(f"{'abc'[at % 3]},{at % 3 + at % 17 / 7}\n" for at in range(80)),
    "policies.csv": "age,area,years,weight,lapsed,claims\n"
    + "".join(
        f"{18 + at * 7 % 50},{'pqr'[at % 3]},{(at % 9 + 1) / 8},{at % 5},{'ny'[at % 7 < 2]},{at * at % 11 // 4}\n"
        for at in range(150)
    ),
    "long names.csv": "x,z,y\n" + "".join(f"{x},{z},{y * 12}\n" for x, z, y in _ROWS),
    "stray word.csv": "x,z,y\n" + "".join(f"{x},{z or 'lots'},{y}\n" for x, z, y in _ROWS),
    "broken.csv": 'a,b\n1,"2\n\x00',
    "day or month.csv": "when,z,y\n"
    + "".join(f"{at % 12 + 1:02}/{at % 11 + 1:02}/2020,{z},{y}\n" for at, (_, z, y) in enumerate(_ROWS)),
    "tabs.tsv": "x\tz\ty\n" + "".join(f"{x}\t{z}\t{y}\n" for x, z, y in _ROWS),
    "weka.arff": "@relation r\n@attribute x real\n@attribute z real\n@attribute y {p,q}\n@data\n"
    + "".join(f"{x},{z},{y}\n" for x, z, y in _ROWS),
    "orange.tab": "x\tz\ty\nc\tc\td\n\t\tclass\n" + "".join(f"{x}\t{z}\t{y}\n" for x, z, y in _ROWS),
}
SUFFIXES = ".csv", ".tsv", ".arff", ".tab", ".xlsx", ".ods", ".elab", ".elmodel", ".toml"


def table_text(rows):
    return "x,z,y\n" + "".join(
        f"{at * 37 % 101},{at * 53 % 89},{at * 7 % 13 + at / 9}\n" for at in range(rows)
    )


def write_samples(folder):
    for name, text in TEXTS.items():
        (folder / name).write_text(text)
    rows = [("x", "z", "y"), *_ROWS]
    cells = {f"{'ABC'[at]}{line}": cell for line, row in enumerate(rows, 1) for at, cell in enumerate(row)}
    xlsx(folder, First=cells, Second=dict(list(cells.items())[:150]))
    ods(folder, "".join(f"<table:table-row>{''.join(map(_ods_cell, row))}</table:table-row>" for row in rows))
    for name in (
        "engine/saving/version_1/table.elab",
        "engine/saving/version_1/canvas.elab",
        "engine/predicting/version_1/boosted_number.elmodel",
        "engine/predicting/version_1/new.csv",
    ):
        shutil.copy(_TESTS / name, folder)
    shutil.copy(min(_TESTS.parent.glob("resources/lessons/*/[0-9]*.toml")), folder)


def _ods_cell(value):
    if isinstance(value, str):
        return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
    return f'<table:table-cell office:value-type="float" office:value="{value}"></table:table-cell>'
