import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from engine import warm_up
from engine.kernels import cache


@pytest.mark.parametrize(("folder", "ending", "runs"), [("cache", "exit(1)", "xx"), ("tally/cache", "", "")])
def test_compiling_ahead_is_tried_once_and_only_if_it_can_be_kept(
    monkeypatch, tmp_path, folder, ending, runs
):
    (tally := tmp_path / "tally").touch()
    monkeypatch.setattr(cache, "FOLDER", tmp_path / folder)
    monkeypatch.setattr(warm_up, "_CHILD", f"open({str(tally)!r}, 'a').write('x'); {ending}")
    monkeypatch.setattr(warm_up, "_was_tried", threading.Event())
    assert warm_up.is_needed()
    for _ in range(3):
        warm_up.warm_up()
    assert (tally.read_text(), warm_up.is_needed()) == (runs, False)


def test_a_second_installation_compiles_only_if_a_kernel_differs(tmp_path):
    def is_needed():
        command = [sys.executable, "-c", "from engine.warm_up import is_needed; print(is_needed())"]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    shutil.copytree(Path(warm_up.__file__).parent, tmp_path / "engine")
    assert is_needed() == "False"
    with (tmp_path / "engine/kernels/arithmetic.py").open("a") as source:
        source.write("# changed\n")
    assert is_needed() == "True"
