import os
import sys
import time
from pathlib import Path

import pytest

from tests.fuzz_readers import MEMORY, Child, fuzz

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")


def misbehave(path):
    {"hang": lambda: time.sleep(60), "die": lambda: os._exit(1), "grow": lambda: bytes(MEMORY)}[path.name]()


def test_every_damaged_file_is_read_or_refused(tmp_path):
    kinds = ("text", "workbook", "experiment", "model", "lesson")
    assert set(fuzz(250, 0, tmp_path)) == {(kind, end) for kind in kinds for end in ("read", "refused")}


def test_the_fuzzer_sees_a_hang_a_death_and_a_glutton():
    child = Child(misbehave, seconds=1)
    outcomes = [child.outcome(Path(name)).split(" at ")[0] for name in ("grow", "die", "hang")]
    assert outcomes == ["MemoryError", "killed the process", "took too long"]
