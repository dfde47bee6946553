import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

from engine.experiment import Experiment


@pytest.fixture
def user(open_window):
    return open_window(Experiment(iterations=15, forest_size=10, validation_size=200))


@pytest.fixture
def write(tmp_path):
    def write(name, header, rows):
        (path := tmp_path / name).write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
        return path

    return write


@pytest.fixture
def shop(write):
    """100 rows. The last has no target; `spend` decides most of `bought`."""
    random = np.random.default_rng(0)
    spend, age, chance = random.normal(size=(3, 100)).round(4)
    bought = [*np.where(spend + 0.6 * chance > 0, "yes", "no")[:-1], ""]
    towns = [f"town {at % 10}" for at in range(100)]
    rows = zip(range(1, 101), age, spend, towns, 1 * (random.random(100) < 0.25), bought, strict=True)
    return write("shop.csv", "id,age,spend,town,member,bought", rows)


@pytest.fixture
def opened(user, shop):
    user.window.opener.open_path(shop)
    user.settle()
    user.click(user.window.notice.buttons["Review in Data"])
    return user


@pytest.fixture
def dialogs(monkeypatch):
    """Says what the user will choose in the system's file dialogs."""

    def answer(opening="", saving=""):
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(opening), ""))
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(saving), ""))

    return answer
