"""Take a CSV file of 1,000,000 rows by 30 columns through the window, watching memory and the GUI thread.

Run `python -m tests.benchmarks.large_window [SECONDS]` on Linux. SECONDS limits the wait for the whole fit.
"""

import os
import resource
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEvent

from engine.display import options
from gui.app.application import start_application
from gui.app.window import MainWindow
from gui.state.source_editor import editor_of
from tests.benchmarks.large_table import write_table


def step(window, name, act, is_done=lambda: False, limit=3600):
    """A stall is the longest turn of the event loop, the action included."""
    start = before = time.perf_counter()
    act()
    stall = 0
    while True:
        start_application().processEvents()
        start_application().sendPostedEvents(None, QEvent.Type.DeferredDelete)  # as a real event loop does
        now = time.perf_counter()
        stall, before = max(stall, now - before), now
        if is_done() or not window.property("busy") or now > start + limit:
            break
        time.sleep(0.004)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{name}: {now - start:.1f} s, longest stall {1000 * stall:.0f} ms, peak {peak:.0f} MB", flush=True)


def run(window, path, limit):
    session, notice, editor = window.session, window.notice, editor_of(window.session)
    step(window, "Starting", window.show)
    step(window, "Reading a fifth", lambda: window.opener.open_path(path), lambda: notice.bar.value() > 200)
    step(window, "Cancelling", notice.buttons["Cancel"].click)
    step(window, "Opening", lambda: window.opener.open_path(path), lambda: notice.topic == "opened")
    step(window, "First curves", lambda: None, lambda: len(session.split.train) > 1000)
    step(window, "Fitting", lambda: None, limit=limit)
    print({key: len(fit) for key, fit in window.workspace.view.frame.fits.items()})
    step(window, "Columns", notice.buttons["Review in Data"].click)
    step(window, "Rows", lambda: session.set_option(options.DATA_PAGE, "rows"))
    step(window, "Last row", window.workspace.view.rows.scrollToBottom)
    step(window, "Sorting", lambda: session.set_option(options.DATA_SORT, "f3"))
    step(window, "Leaving a column out", lambda: editor.change(lambda each: each.with_use("f0", "left out")))
    step(window, "Another target", lambda: editor.change(lambda each: each.with_target("f1")))


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        write_table(path := Path(folder, "large.csv"))
        start_application()
        window = MainWindow()
        run(window, path, float(sys.argv[1]) if sys.argv[1:] else 3600)
        window.close()


if __name__ == "__main__":
    main()
