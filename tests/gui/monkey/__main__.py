"""The long run. It prints each kind of fault once, the memory as it goes, and at last what it never reached.

Ctrl+C ends it early, with the same report.
"""

import faulthandler
import os
import signal
import sys
import tempfile
import time
from pathlib import Path

from engine.common.cache import CACHE
from gui.app.application import start_application
from gui.app.memory import collect_everything
from gui.app.unexpected import surviving_errors
from tests.gui.monkey.running import Monkey

_STAGE = 1_000  # actions between reports


def resident_megabytes(monkey):
    """On Linux, with the window back on its first screen. The cache is emptied, since its filling is no leak."""
    monkey.reopen()
    CACHE.clear()
    monkey.check_plots()
    collect_everything()
    monkey.pump(6)  # the application returns free memory every five seconds
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") // 2**20


def main(actions=20_000, seed=0):
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        faulthandler.enable()
        start_application()
        reported, start = set(), time.monotonic()
        with Monkey(seed, folder) as monkey:
            signal.signal(signal.SIGINT, lambda *_: setattr(monkey, "is_stopped", True))
            while monkey.count < actions and not monkey.is_stopped:
                monkey.run(min(_STAGE, actions - monkey.count))
                megabytes = resident_megabytes(monkey)
                for fault in monkey.faults:
                    if (kind := fault.split("\nafter:")[0][-300:]) not in reported:
                        reported.add(kind)
                        print(fault, end="\n\n")
                print(
                    f"{monkey.count:,} actions, {len(monkey.faults)} faults, {megabytes} MB, "
                    f"{time.monotonic() - start:,.0f} s, {time.process_time():,.0f} s of processor time",
                    flush=True,
                )
        print(monkey.work.summary, monkey.seals.summary, monkey.reach.report(), sep="\n")
    return bool(monkey.faults)


sys.exit(surviving_errors(lambda: main(*map(int, sys.argv[1:]))))
