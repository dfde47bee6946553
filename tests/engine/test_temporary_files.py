import subprocess
import sys
from pathlib import Path

import pytest

from engine.common.errors import InputError
from engine.common.files import check_writable, replacing

_QUIT_WHILE_WRITING = """
import sys, threading
from engine.common import files
files._SECONDS_TO_FINISH = 0.05
begun = threading.Event()
def write():
    with files.replacing(sys.argv[1]) as temporary:
        temporary.write_text("half")
        begun.set()
        threading.Event().wait()
threading.Thread(target=write, daemon=True).start()
begun.wait()
"""


def test_quitting_while_another_thread_writes_leaves_nothing(tmp_path):
    command = [sys.executable, "-c", _QUIT_WHILE_WRITING, tmp_path / "out.csv"]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_write_that_is_cut_short_leaves_the_old_file_alone(tmp_path, error):
    (path := tmp_path / "out.csv").write_text("old")

    def write():
        with replacing(path) as temporary:
            temporary.write_text("half")
            raise error

    with pytest.raises((KeyboardInterrupt, InputError)):
        write()
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_checking_a_path_writes_nothing(tmp_path):
    check_writable(tmp_path / "out.csv")
    with pytest.raises(InputError, match=r"Cannot write .*gone"):
        check_writable(tmp_path / "gone" / "out.csv")
    assert list(tmp_path.iterdir()) == []
