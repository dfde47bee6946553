import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from engine import warm_up
from engine.first_calls import PROCESSES
from engine.kernels import cache


@pytest.mark.parametrize(("folder", "ending", "runs"), [("cache", "exit(1)", "xx"), ("tally/cache", "", "")])
def test_compiling_ahead_is_tried_once_and_only_if_it_can_be_kept(
    monkeypatch, tmp_path, folder, ending, runs
):
    (tally := tmp_path / "tally").touch()
    monkeypatch.setattr(cache, "FOLDER", tmp_path / folder)
    monkeypatch.setattr(warm_up, "_CHILD", f"open({str(tally)!r}, 'a').write('x'); {ending}")
    monkeypatch.setattr(warm_up, "_attempt", warm_up._Attempt())
    assert warm_up.is_needed()
    for _ in range(3):
        warm_up.warm_up()
    assert (tally.read_text(), warm_up.is_needed()) == (runs, False)


def test_the_first_screen_waits_only_for_its_own_steps(monkeypatch, tmp_path):
    child = (
        "import sys\n"
        f"first, rest = {[(len(steps.first), len(steps.rest)) for steps in PROCESSES]}[int(sys.argv[2])]\n"
        "print('a function', *['step'] * first, sep='\\n', flush=True)\n"
        "sys.stdin.read()\n"
        "print(*['step'] * rest, sep='\\n')"
    )
    monkeypatch.setattr(cache, "FOLDER", tmp_path / "cache")
    monkeypatch.setattr(warm_up, "_CHILD", child)
    monkeypatch.setattr(warm_up, "_attempt", warm_up._Attempt())
    monkeypatch.setattr(warm_up, "_SECONDS_TO_DRAW", 900)
    assert warm_up.share_done("first") == 0
    warm_up.warm_up("first")
    assert (warm_up.share_done("first"), warm_up.is_needed("all")) == (1, True)
    assert 0 < warm_up.share_done("all") < 0.5
    warm_up.warm_up("all")
    monkeypatch.setattr(warm_up, "_attempt", warm_up._Attempt())  # the next launch
    assert not warm_up.is_needed("all")


def test_the_first_calls_reach_every_kernel(compiled_engine):
    """One that only other kernels call should be `shared`."""
    assert len(compiled_engine) > 20
    assert [kernel.py_func.__name__ for kernel, signatures in compiled_engine.items() if not signatures] == []


def test_a_second_installation_compiles_only_if_a_kernel_differs(tmp_path):
    def is_needed():
        command = [sys.executable, "-c", "from engine.warm_up import is_needed; print(is_needed())"]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    shutil.copytree(Path(warm_up.__file__).parent, tmp_path / "engine")
    assert is_needed() == "False"
    with (tmp_path / "engine/kernels/arithmetic.py").open("a") as source:
        source.write("# changed\n")
    assert is_needed() == "True"
