"""What Windows does differently. Other systems imitate it where they can."""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image
from platformdirs import user_documents_path

from engine.cli.quoting import quoted
from engine.common import user_state
from engine.tables.writing import write_csv
from gui.state import recent
from main import main

ROOT = Path(__file__).parents[1]
QUICK = ["--iterations", "3", "--forest-size", "2"]
NAMES = ["price", "sale price", "it's", 'size (") & co', "Größe, m²", "a|b>c", "100%", "folder\\"]


@pytest.fixture
def as_on_windows(monkeypatch):
    monkeypatch.setattr("engine.cli.quoting.sys", SimpleNamespace(platform="win32"))


def test_tests_keep_out_of_the_users_folder_even_where_the_system_names_it(monkeypatch, tmp_path_factory):
    monkeypatch.setattr(user_state, "user_state_path", lambda *_, **__: Path("the user's own"))
    assert user_state.state_folder().is_relative_to(tmp_path_factory.getbasetemp())
    monkeypatch.delenv("XDG_STATE_HOME")
    assert user_state.state_folder() == Path("the user's own")


def test_a_benchmark_keeps_out_of_the_users_folder(monkeypatch, tmp_path):
    monkeypatch.delenv("ENSEMBLE_LAB_TEST_HOME")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    script = "from engine.common.user_state import StoredList; StoredList('recent').add('a')"
    run = partial(subprocess.check_call, cwd=Path(__file__).parents[1])
    run([sys.executable, "-c", f"import tests.benchmarks.timing; {script}"])
    assert not list(tmp_path.iterdir())
    run([sys.executable, "-c", script])
    assert list(tmp_path.rglob("recent.json"))


def test_this_systems_shell_gives_a_quoted_word_back():
    show = f'"{sys.executable}" -c "import json, sys; print(json.dumps(sys.argv[1:]))" '
    output = subprocess.check_output(show + " ".join(f"--x={quoted(name)}" for name in NAMES), shell=True)
    assert json.loads(output) == [f"--x={name}" for name in NAMES]


@pytest.mark.parametrize(
    ("word", "written"),
    [("größe", "größe"), ("a,b", '"a,b"'), ('5" \\', '"5"" \\\\"'), ("$", '"$"'), ("it's $x", "'it''s $x'")],
)
def test_words_are_quoted_for_windows(as_on_windows, word, written):
    assert quoted(word) == written


def test_a_hint_on_windows_has_double_quotes(as_on_windows, tmp_path, capsys):
    prices = [at * 37 % 101 + 0.5 for at in range(200)]
    columns = {"area": [at % 17 for at in range(200)], "price with tax": [1.2 * price for price in prices]}
    write_csv(table := tmp_path / "a.csv", columns | {"price": prices})
    assert main(["compare", str(table), "--target", "price", *QUICK]) == 0
    assert 'add --ignore="price with tax"' in capsys.readouterr().out


def test_a_whole_job_in_a_folder_with_spaces_and_other_scripts(tmp_path):
    (folder := tmp_path / "Мои данные 数据 (1)").mkdir()
    table, model, out = (folder / name for name in ("größe ü.csv", "模型 1.elmodel", "πρόβλεψη 1.csv"))
    write_csv(table, {"Größe": [at * 7 % 31 for at in range(60)], "город": ["Łódź", "東京"] * 30})
    for words in (
        ["fit", table, *QUICK, "-o", model],
        *2 * [["predict", model, table, "-o", out]],  # its own output is no table of the user's
        ["export", table, *QUICK, "-o", folder / "图 1.pdf"],
        ["compare", table, *QUICK, "--json", "--predictions", folder / "held out.csv"],
    ):
        result = subprocess.run([sys.executable, ROOT / "main.py", *words], cwd=folder, capture_output=True)
        assert result.returncode == 0, result.stderr
    assert result.stdout.startswith(b"{")  # no byte-order mark
    assert "Łódź" in out.read_text("utf-8-sig")
    assert len(list(folder.iterdir())) == 5


def test_an_export_draws_letters_that_the_bundled_font_lacks(tmp_path):
    """Without the system's fonts, both Hebrew names would be the same row of empty boxes."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("QT_QPA")}
    pictures = []
    for name in ("אבג", "שתל"):
        write_csv(tmp_path / "a.csv", {name: [at * 7 % 31 for at in range(60)], "y": range(60)})
        words = ["export", "a.csv", "--target", "y", *QUICK, "--size", "900x600", "-o", "a.png"]
        subprocess.run([sys.executable, ROOT / "main.py", *words], cwd=tmp_path, env=environment, check=True)
        with Image.open(tmp_path / "a.png") as picture:
            pictures.append(picture.tobytes())
    assert pictures[0] != pictures[1]


@pytest.mark.parametrize("name", ["damaged.elab", "damaged.elmodel", "damaged.csv"])
def test_a_double_clicked_file_that_cannot_be_read_is_explained_in_the_window(tmp_path, name):
    (file := tmp_path / name).write_bytes(b"")
    # An experiment is tried as a windowed program would get it: with no console, and so without the flag.
    start = (
        "sys.stdout = sys.stderr = sys.__stderr__ = None"
        if "elab" in name
        else "sys.argv.append('--desktop')"
    )
    script = f"""
import sys, main
from PySide6.QtCore import QTimer
from gui.app.application import MainWindow, start_application
from tests.gui.conftest import User
def report():
    (window,) = (each for each in started.topLevelWidgets() if isinstance(each, MainWindow))
    User(window).settle()
    print(ascii(window.notice.label.text()), file=sys.__stdout__)
    window.close()
started = start_application()
QTimer.singleShot(0, report)
{start}
sys.exit(main.main())
"""
    assert name in subprocess.check_output(
        [sys.executable, "-c", script, file], cwd=ROOT, text=True, timeout=300
    )


def test_an_offered_name_is_one_that_windows_accepts():
    assert recent.offered_path('Why? "A/B": <1|2>*.csv', ".elab") == Path("Why A B 1 2.elab")


def test_dialogs_do_not_start_in_a_read_only_folder(monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert recent.last_folder() == user_documents_path()
