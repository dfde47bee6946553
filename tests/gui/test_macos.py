"""What macOS does differently, as far as another system can imitate it."""

import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QLabel

from engine.data.previews import named_source
from engine.experiment import Experiment
from engine.saving.document import Document
from engine.saving.files import save_document
from gui.presenting.shortcuts import ShortcutList
from gui.widgets.keys import key_name

ROOT = Path(__file__).parents[2]
Key, Modifier = Qt.Key, Qt.KeyboardModifier

# The real command, with `early` run as soon as Qt has started, and `ready` once the window has its curves.
SCRIPT = """
import sys, time
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication
import main
from gui.app import application
from tests.gui.conftest import User

def double_click(path):
    QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(path))

def ready():
    (window,) = (each for each in QApplication.topLevelWidgets() if isinstance(each, application.MainWindow))
    user = User(window)
    try:
        user.settle()
{ready}
    finally:
        window.close()

{before}
started = application.start_application()
{early}
QTimer.singleShot(0, ready)
sys.exit(main.main([]))
"""


def launch(ready, early="", before=""):
    script = SCRIPT.format(ready=textwrap.indent(ready, 8 * " "), early=early, before=before)
    command = [sys.executable, "-X", "utf8", "-c", script]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", timeout=300)
    assert (result.returncode, "Traceback" in result.stderr) == (0, False), result.stderr
    return result.stdout.splitlines()


def test_files_from_the_finder_open_during_start_up_and_later(tmp_path):
    save_document(Document(Experiment(named_source("penguins"))), first := tmp_path / "Übung 1.elab")
    (later := tmp_path / "表.csv").write_text("x,y\n" + "".join(f"{at * 7 % 31},{at}\n" for at in range(60)))
    ready = f"""
user.wait_until(lambda: window.session.save_state.file)
print(window.session.save_state.file.name)
window.showMinimized()
double_click({str(later)!r})
user.settle()
print(window.session.experiment.source.title, window.isMinimized())
"""
    early = f"double_click({str(first)!r}); QApplication.processEvents()"
    assert launch(ready, early) == ["Übung 1.elab", "表.csv False"]


def test_tab_reaches_every_control_though_the_system_offers_only_text_fields():
    before = """
start = application._Application.__init__
def start_as_on_a_mac(self):
    start(self)
    self.styleHints().setTabFocusBehavior(Qt.TabFocusBehavior.TabFocusTextControls)
application._Application.__init__ = start_as_on_a_mac
"""
    ready = "from tests.gui.presenting.test_keyboard import gaps\nprint(gaps(user))"
    assert launch(ready, before=before) == ["[]"]


@pytest.mark.parametrize(("system", "known"), [("darwin", "['my table.csv']"), ("linux", "[]")])
def test_qt_is_told_the_arguments_that_macos_would_send_again_as_files(system, known):
    script = f"""
import types
from gui.app import application
from gui.widgets import keys
application.sys.argv, keys.sys = ["my table.csv", "--reverse"], types.SimpleNamespace(platform={system!r})
print(application.start_application().arguments()[1:])
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert result.stdout.strip() == known


@pytest.fixture
def mac_user(open_window, monkeypatch):
    monkeypatch.setattr("gui.widgets.keys.sys", type("Mac", (), {"platform": "darwin"}))
    return open_window()


def test_a_mac_presents_with_the_standard_key_or_a_clicker(mac_user):
    for keys in [*QKeySequence.keyBindings(QKeySequence.StandardKey.FullScreen), QKeySequence("F5")]:
        mac_user.press(keys[0].key(), keys[0].keyboardModifiers())
        assert mac_user.window.isFullScreen(), keys
        mac_user.press(Key.Key_Escape)
        assert not mac_user.window.isFullScreen()


def test_a_mac_leaves_command_m_alone_and_names_the_key_that_adds_a_slide(mac_user):
    mac_user.press(Key.Key_M, Modifier.ControlModifier)
    assert not mac_user.session.slides
    mac_user.press(Key.Key_M, Modifier.ControlModifier | Modifier.ShiftModifier)
    assert len(mac_user.session.slides) == 1
    assert key_name("Ctrl+Shift+M") in mac_user.find("Add as slide").toolTip()


def test_a_macs_help_lists_no_key_that_it_lacks(mac_user):
    mac_user.press(Key.Key_Question)
    texts = [label.text() for label in mac_user.window.findChild(ShortcutList).findChildren(QLabel)]
    standard = QKeySequence(QKeySequence.StandardKey.FullScreen)
    assert texts[texts.index("Present") + 1] == key_name(standard)
    assert [text for text in texts if "F5" in text or "F6" in text or text == "Menu"] == []
