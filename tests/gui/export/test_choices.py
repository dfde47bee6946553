"""The export dialog, animations' rounds and pace, and slides."""

import numpy as np
import pytest
from PIL import Image, ImageSequence
from PySide6.QtWidgets import QApplication

from engine.data.previews import named_source
from engine.experiment import Experiment
from engine.saving.document import Document, Slide
from engine.saving.files import save_document
from engine.view_state import ViewState
from gui.export import animation
from gui.export.dialog import ExportDialog
from gui.plots import Plot
from gui.widgets import theme
from main import main
from tests.gui.files.conftest import answer, answer_notice, open_file, said  # noqa: F401 (a fixture)

SMALL = Experiment(train_size=60, iterations=6, forest_size=4)
SETTINGS = ["--train-size", "60", "--iterations", "6", "--forest-size", "4"]


@pytest.fixture
def folder(protected_application, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def talk(folder):
    views = {
        "Curves": ViewState(SMALL, options={"enlarged": "AdaBoost curves"}),
        "A plot that is gone": ViewState(
            SMALL.with_source(named_source("wave")), options={"enlarged": "None"}
        ),
        "Draw here": ViewState(SMALL.with_source(named_source("blank_two_classes"))),
    }
    save_document(Document(SMALL, slides=tuple(map(Slide, views, views.values()))), folder / "talk.elab")
    return folder / "talk.elab"


def previewed(user):
    dialog = user.window.findChild(ExportDialog)
    user.wait_until(lambda: not dialog.is_drawing)
    return dialog.preview.pixmap().toImage()


def durations(path):
    return [frame.info["duration"] for frame in ImageSequence.Iterator(Image.open(path))]


def test_the_dialog_previews_and_exports_one_plot_at_a_size(open_window, answer, folder):  # noqa: F811
    user = open_window(SMALL)
    user.window.menus.actions["Export picture…"].trigger()
    assert previewed(user).size().toTuple() == (640, 360)
    user.pick("What to export", "AdaBoost map")
    user.pick("Size", "Square")
    user.pick("Theme of the export", "Dark")
    preview = previewed(user)
    assert (preview.size().toTuple(), preview.pixelColor(2, 2).name()) == ((400, 400), theme.DARK.card)
    user.find("Height").setValue(700)
    assert user.find("Size").currentText() == "Another size"
    answer(folder / "map")
    user.click("Export…")
    assert Image.open("map.png").size == (1080, 700)
    assert (theme.current(), QApplication.activeModalWidget()) == (theme.LIGHT, None)


@pytest.mark.parametrize("tab", ["compare", "rounds", "tree", "evidence", "data"])
def test_a_light_window_exports_the_same_dark_picture_as_the_command(open_window, answer, folder, tab):  # noqa: F811
    user = open_window(SMALL, tab)
    user.window.workspace.timeline.go_to(None)
    user.settle()
    user.window.menus.actions["Export picture…"].trigger()
    user.pick("Theme of the export", "Dark")
    answer(folder / "window.png")
    user.click("Export…")
    assert main(["export", *SETTINGS, "--view", tab, "--theme", "dark", "-o", "command.png"]) == 0
    assert np.array_equal(Image.open("window.png"), Image.open("command.png"))


def test_the_dialog_and_the_flags_give_a_range_and_a_pace(open_window, answer, folder):  # noqa: F811
    user = open_window(SMALL)
    user.window.menus.actions["Export timeline as GIF…"].trigger()
    user.find("First round").setValue(2)
    user.find("Last round").setValue(5)
    user.pick("Pace", "0.5 s a frame")
    assert user.find("What the file holds").text().startswith("4 frames in 4 seconds")
    answer(folder / "window.gif")
    user.click("Export…")
    assert main(["export", *SETTINGS, "--rounds", "2-5", "--pace", "0.5", "-o", "command.gif"]) == 0
    assert durations("window.gif") == durations("command.gif") == [2500, 500, 500, 500]


def test_three_rounds_of_ten_points_can_each_be_read(folder):
    assert main(["export", "--dataset", "ten_points", "--view", "rounds", "-o", "a.gif"]) == 0
    assert durations("a.gif") == [4000, 2000, 2000, 2000]


@pytest.mark.parametrize(
    "words",
    [
        "--dataset wave --view rounds --option rounds_page=loss",
        "--dataset ten_points --view rounds --option rounds_page=case",
        "--view evidence --option evidence_page=threshold",
        "--view compare",
    ],
)
def test_an_animations_axes_hold_still(folder, monkeypatch, words):
    seen, image_of = {}, animation.image_of

    def note_axes(tab, size):
        for plot in tab.findChildren(Plot):
            if plot.isVisible():
                seen.setdefault(plot, set()).add((plot.ranges, tuple(plot.y_axis.ticks()), plot.area.width()))
        return image_of(tab, size)

    monkeypatch.setattr(animation, "image_of", note_axes)
    assert main(["export", *words.split(), *SETTINGS[2:], "-o", "a.gif"]) == 0
    assert seen
    assert [looks for looks in seen.values() if len(looks) > 1] == []


def test_the_command_writes_a_numbered_picture_for_each_slide(talk, capsys):
    assert main(["export", str(talk), "--slides", "-o", "talk.svg"]) == 0
    pictures = sorted(talk.parent.glob("*.svg"))
    assert [path.name for path in pictures] == ["talk-01.svg", "talk-02.svg", "talk-03.svg"]
    curves, gone, canvas = (path.read_text(encoding="utf-8") for path in pictures)
    assert ("<title>Curves" in curves, "Gradient boosting<" in curves, "Gradient boosting<" in gone) == (
        True,
        False,
        True,
    )
    assert "<title>Draw here" in canvas
    assert main(["export", str(talk), "--slides", "-o", "talk.gif"]) == 2
    assert main(["export", "--slides", "-o", "talk.pdf"]) == 2
    assert "has no slides" in capsys.readouterr().err


def test_numbered_pictures_replace_nothing_unasked(open_window, talk, answer):  # noqa: F811
    open_file(user := open_window(SMALL), talk)
    (second := talk.with_name("talk-02.png")).write_text("earlier")
    user.window.menus.actions["Export slides…"].trigger()
    user.pick("Format", "PNG image")
    user.pick("Size", "4:3 slide")
    answer(talk.with_suffix(".png"))
    user.click("Export…")
    assert second.read_text() == "earlier"
    answer_notice(user, "Replace it")
    assert said(user) == "Exported talk-01.png to talk-03.png."
    assert Image.open(second).size == (1600, 1200)
