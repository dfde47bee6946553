import shutil
import subprocess
import sys
import threading
from pathlib import Path

from engine import warm_up


def test_a_cache_that_cannot_be_written_is_tried_only_once(monkeypatch, tmp_path):
    tally = tmp_path / "tally"
    monkeypatch.setattr(warm_up, "cache_marker", lambda: tmp_path / "absent folder" / "compiled")
    monkeypatch.setattr(warm_up, "_CHILD", f"open({str(tally)!r}, 'a').write('x')")
    monkeypatch.setattr(warm_up, "_was_tried", threading.Event())
    assert warm_up.is_needed()
    for _ in range(3):
        warm_up.warm_up()
    assert (tally.read_text(), warm_up.is_needed()) == ("xx", False)


def test_a_second_installation_knows_that_it_must_compile(tmp_path):
    def is_needed(folder):
        command = [sys.executable, "-c", "from engine.warm_up import is_needed; print(is_needed())"]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout.strip()

    original = Path(warm_up.__file__).parent
    shutil.copytree(original, tmp_path / "engine")
    assert (is_needed(original.parent), is_needed(tmp_path)) == ("False", "True")
