import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from engine.data.editing import unedited
from engine.saving.files import open_document
from engine.tables.writing import write_csv
from main import main

ROOT = Path(__file__).parents[1]
QUICK = ["--iterations", "3", "--forest-size", "2"]
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and /dev/full")


def run(*words, script=None, **options):
    start = ["-c", f"{script}\nimport main; raise SystemExit(main.main())"] if script else ["main.py"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([sys.executable, *start, *words], cwd=ROOT, timeout=300, **options)


@pytest.mark.parametrize(("encoding", "label"), [("cp1252", "Größe"), ("ascii", r"Gr\xf6\xdfe")])
def test_a_narrow_encoding_keeps_labels_apart(tmp_path, encoding, label):
    write_csv(
        table := tmp_path / "表.csv", {"x": [at * 7 % 31 for at in range(60)], "Größe": ["大", "小"] * 30}
    )
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    result = run("compare", table, *QUICK, env=environment)
    assert (result.returncode, result.stderr) == (0, b"")
    assert result.stdout.decode(encoding).startswith(rf"\u8868.csv: predicting {label} ")
    data = json.loads(run("compare", table, "--json", *QUICK, env=environment).stdout)["data"]
    assert (data["target"], set(data["classes"])) == ("Größe", {"大", "小"})


@posix
@pytest.mark.parametrize("words", [["compare", "--json"], ["score", "--help"]])
def test_a_full_disk_is_named(words):
    with Path("/dev/full").open("w") as full:
        result = run(*words, stdout=full)
    assert result.returncode == 2
    assert result.stderr == b"ensemble-lab: Cannot write to standard output: No space left on device.\n"


def test_absent_streams_only_stop_a_command_that_prints(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(sys, "stdout", None)
    assert main(["compare", *QUICK]) == 2
    assert "standard output: it is closed" in capsys.readouterr().err
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert main(["export", *QUICK, "-o", str(tmp_path / "curves.csv")]) == 0


def test_running_out_of_memory_is_one_line(monkeypatch, capsys):
    monkeypatch.setattr("engine.cli.compiling.warm_up", lambda *_: bytearray(2**62))
    assert main(["compare"]) == 1
    assert capsys.readouterr().err.startswith("ensemble-lab: There is not enough memory.")


@posix
@pytest.mark.parametrize(("module", "words"), [("numpy", ["compare"]), ("PySide6.QtGui", [])])
def test_ctrl_c_during_an_import(module, words):
    script = (
        "import signal, sys\n"
        f"sys.addaudithook(lambda event, what: event == 'import' and what[0] == {module!r}"
        " and signal.raise_signal(signal.SIGINT))"
    )
    result = run(*words, script=script)
    assert (result.returncode, result.stderr) == (130, b"ensemble-lab: Interrupted.\n")


@posix
def test_ctrl_c_while_compiling_leaves_no_child(tmp_path):
    child = (
        "import os, sys, time\n"
        f"open({str(tmp_path / 'child')!r} + sys.argv[2], 'w').write(str(os.getpid()))\n"
        "if sys.argv[2] == '1': time.sleep(0.2); os.kill(os.getppid(), 2)\n"
        "time.sleep(900)"
    )
    script = f"from engine import warm_up; warm_up._CHILD = {child!r}"
    result = run("compare", script=script, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)})
    assert (result.returncode, result.stderr) == (130, b"ensemble-lab: Interrupted.\n")
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "child1").read_text()), 0)


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_swallowed_signal_still_stops_the_command(monkeypatch, capsys, name):
    class Swallower:
        def __del__(self):
            signal.raise_signal(getattr(signal, name))

    monkeypatch.setattr("engine.cli.compiling.warm_up", lambda *_: bool(Swallower()))
    assert main(["compare", *QUICK]) == 130
    assert capsys.readouterr().err == "ensemble-lab: Interrupted.\n"


@pytest.fixture
def saved(tmp_path):
    """An experiment file of version 1, and its table."""
    file = Path(shutil.copy(ROOT / "tests/engine/saving/version_1/table.elab", tmp_path))
    table = unedited(open_document(file).experiment.source).table
    cells = {column.name: [column.text(row) for row in range(len(table))] for column in table.columns}
    write_csv(tmp_path / "moved and renamed.csv", {"private": range(len(table))} | cells)
    return str(file), tmp_path / "moved and renamed.csv"


@pytest.mark.parametrize("command", [["compare", "--predictions"], ["export", "-o"]])
def test_no_output_replaces_the_table_behind_an_experiment_file(saved, tmp_path, capsys, command):
    (file, table), (name, flag) = saved, command
    before = table.read_bytes()
    assert main([name, file, *QUICK, flag, str(table)]) == 2
    assert "not overwritten" in capsys.readouterr().err
    assert table.read_bytes() == before
    (other := tmp_path / "other.csv").write_text("a,b\n1,2\n3,4\n")
    assert [main([name, file, *QUICK, flag, str(other)]) for _ in range(2)] == [0, 0]
