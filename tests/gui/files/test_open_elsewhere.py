"""Writing over a file that another program has open, which Windows refuses."""

import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt

from engine.common import files
from engine.saving.files import open_document
from main import main
from tests.gui.files.conftest import CONTROL, said

ADVICE = "open in another program. Close it there"


@contextmanager
def open_in_excel(path):
    """Others may only read it. Where the system has no such locks, its refusals are imitated."""
    if sys.platform == "win32":
        import _winapi

        handle = _winapi.CreateFile(str(path), _winapi.GENERIC_READ, 1, 0, _winapi.OPEN_EXISTING, 0, 0)
        yield
        _winapi.CloseHandle(handle)
        return

    def refusing(act, is_refused):
        def guarded(*arguments, **options):
            if is_refused(*arguments):
                raise PermissionError(13, "Access is denied")
            return act(*arguments, **options)

        return guarded

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "sys", SimpleNamespace(platform="win32"))
        patch.setattr(Path, "replace", refusing(Path.replace, lambda _, target: target == path))
        patch.setattr(
            Path, "open", refusing(Path.open, lambda file, mode="r", *_: file == path and "+" in mode)
        )
        yield


def test_saving_says_why_loses_nothing_and_works_once_the_file_is_closed(launch, answer, tmp_path):
    user = launch()
    answer(path := tmp_path / "week 1.elab")
    user.press(Qt.Key.Key_S, CONTROL)
    before = path.read_bytes()
    user.type("Learning rate", "0.25")
    with open_in_excel(path):
        user.press(Qt.Key.Key_S, CONTROL)
    assert ADVICE in said(user)
    assert user.window.documents.current.is_modified
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)
    user.press(Qt.Key.Key_S, CONTROL)
    assert open_document(path).experiment.learning_rate == 0.25


def test_an_export_is_refused_before_any_work(protected_application, tmp_path, capsys, monkeypatch):
    (path := tmp_path / "curves.csv").write_text("earlier")
    monkeypatch.setattr("gui.export.files._curves", lambda *_: pytest.fail("The work began."))
    with open_in_excel(path):
        assert main(["export", "-o", str(path)]) == 2
    assert ADVICE in capsys.readouterr().err
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


def test_a_program_that_soon_lets_go_is_waited_for(tmp_path, monkeypatch):
    (path := tmp_path / "a.csv").write_text("old")
    with ExitStack() as scanner:
        scanner.enter_context(open_in_excel(path))
        monkeypatch.setattr(files, "time", SimpleNamespace(sleep=lambda _: scanner.close(), time=time.time))
        with files.replacing(path) as temporary:
            temporary.write_text("new")
    assert path.read_text() == "new"
