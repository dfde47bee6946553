import csv
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence
from PySide6.QtWidgets import QApplication, QFileDialog

from engine.display import options
from engine.evidence.choosing.board import finished_board
from engine.experiment import Experiment
from engine.saving.document import Document
from engine.saving.files import save_document
from engine.tables import TableSource, read_table
from gui.export.animation import frame_positions
from gui.export.gif import GifEncoder
from main import main

SMALL = Experiment(train_size=60, iterations=6, forest_size=4)
SETTINGS = ["--iterations", "6", "--forest-size", "4"]
PAGES = {
    "compare": "log_rounds=true",
    "rounds": "rounds_page=tree",
    "tuning": "tuning_rounds=100",
    "bias_variance": "bias_variance_samples=10",
    "evidence": "evidence_page=threshold",
    "data": "data_page=columns",
}
SVG = "{http://www.w3.org/2000/svg}"
needs_viewers = pytest.mark.skipif(
    not all(map(shutil.which, ("rsvg-convert", "pdftoppm"))), reason="needs librsvg and poppler"
)


@pytest.fixture
def export(protected_application, tmp_path):
    def export(name, *words):
        assert main(["export", *SETTINGS, *words, "-o", str(tmp_path / name)]) == 0
        return tmp_path / name

    return export


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "houses.csv"
    path.write_text("x,y\n" + "".join(f"{at * 37 % 211},{at * 1.5}\n" for at in range(200)))
    return path


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def svg_words(path):
    return " ".join(text.text or "" for text in ElementTree.parse(path).iter(f"{SVG}text"))


def blurred(path):
    return np.asarray(Image.open(path).convert("RGB").resize((80, 45), Image.Resampling.BOX), float)


def test_a_png_has_a_slides_size_and_the_theme(export):
    light, dark = (Image.open(export(f"{theme}.png", "--theme", theme)) for theme in ("light", "dark"))
    assert light.size == (1920, 1080)
    assert np.mean(dark.convert("L")) < 80 < 200 < np.mean(light.convert("L"))
    assert Image.open(export("small.png", "--size", "500x700", "--plot", "adaboost map")).size == (500, 700)


def test_an_svg_has_its_caption_no_controls_and_images_only_for_maps(export):
    path = export("tab.svg", "--round", "5", "--learning-rate", "0.3")
    words = svg_words(path)
    assert "AdaBoost: 5 of 6 rounds, rate 0.3, depth 3." in words
    assert not any(control in words for control in ("Pin", "Edit points", "Log rounds"))
    assert len(list(ElementTree.parse(path).iter(f"{SVG}image"))) == 3
    assert not list(ElementTree.parse(export("plot.svg", "--plot", "AdaBoost curves")).iter(f"{SVG}image"))


@needs_viewers
@pytest.mark.parametrize("tab", PAGES)
def test_independent_viewers_show_what_the_png_shows(export, tmp_path, tab):
    words = "--view", tab, "--train-size", "60", "--size", "1280x720", "--option", PAGES[tab]
    run("rsvg-convert", export("a.svg", *words), "-o", tmp_path / "svg.png")
    run("pdftoppm", "-r", "384", "-png", "-singlefile", export("a.pdf", *words), tmp_path / "pdf")
    expected = blurred(export("a.png", *words))
    for kind in ("svg", "pdf"):
        assert np.abs(blurred(tmp_path / f"{kind}.png") - expected).max() < 30, kind


@needs_viewers
def test_the_report_is_one_page_with_the_boards_numbers(user, tmp_path):
    user.session.set_experiment(SMALL)
    for depth in range(1, 9):
        user.session.change(depth=depth, forest_depth=depth)
        user.session.pin()
    user.session.set_option(options.TAB, "evidence")
    user.window.exporter.save(path := tmp_path / "report.pdf", user.window.exporter.request())
    user.settle()
    board = finished_board(user.session.experiment, user.session.ledger)
    text = " ".join(run("pdftotext", "-layout", path, "-").split())
    assert "Pages: 1 " in " ".join(run("pdfinfo", path).split())
    for row in board.rows:
        assert row.entry.title in text
        assert board.metric.show(row.validation_score) in text
    for fact in ("Classification", "60 training, 2,000 validation", "error rate", board.verdict.headline):
        assert fact in text


@needs_viewers
def test_the_report_knows_of_a_test_set_that_another_launch_opened(open_window, export, table):
    def report():
        path = export("report.pdf", str(table), "--view", "evidence")
        return " ".join(run("pdftotext", path, "-").split())

    assert "sealed test cases" in report()
    user = open_window(SMALL.with_source(TableSource.guess(read_table(table))), "evidence")
    user.click("Open the test set")
    user.click("Yes, open it")
    assert "sealed test cases" not in report()


@needs_viewers
def test_the_report_does_not_call_the_exposure_left_out(export, tmp_path):
    rows = "".join(f"{at % 13},{at % 7},{1 + at % 4},{at % 5}\n" for at in range(80))
    (table := tmp_path / "claims.csv").write_text("age,zone,years,claims\n" + rows)
    flags = "--target claims --task regression --exposure years --ignore zone --view evidence"
    text = run("pdftotext", "-layout", export("report.pdf", str(table), *flags.split()), "-")
    assert "claims / years" in text
    assert ["Left", "out", "zone"] in [line.split() for line in text.splitlines()]


def test_curves_never_replace_the_table_behind_an_experiment_file(
    protected_application, tmp_path, table, capsys
):
    text = table.read_text()
    save_document(Document(SMALL.with_source(TableSource.guess(read_table(table)))), tmp_path / "a.elab")
    assert main(["export", str(tmp_path / "a.elab"), "-o", str(table)]) == 2
    assert "not overwritten" in capsys.readouterr().err
    assert table.read_text() == text


def test_a_lone_figure_has_its_caption_without_hints(export):
    words = svg_words(export("a.svg", "--view", "rounds", "--plot", "Tree diagram"))
    assert "path is coloured." in words
    assert "Hover" not in words


def test_users_text_stays_text(export, tmp_path):
    table = tmp_path / "a&b.csv"
    table.write_text("<b>x</b>,=y&z\n" + "".join(f"{at * 37 % 50},{at * 1.5}\n" for at in range(60)))
    words = svg_words(export("a.svg", str(table), "--target", "=y&z"))
    assert "<b>x</b>" in words
    assert "=y&z (a number)" in words


def test_curves_are_the_engines(export):
    rows = list(csv.DictReader(export("a.csv", "--train-size", "60").open(encoding="utf-8-sig")))
    split = SMALL.source.split(SMALL.sampling)
    fit = SMALL.models["adaboost"].fit(split.train, split.validation)
    assert [float(row["adaboost_validation_error"]) for row in rows] == fit.curve().validation.tolist()
    assert [bool(row["random_forest_train_error"]) for row in rows] == [True] * 4 + [False] * 2
    rows = csv.DictReader(
        export("b.csv", "--train-size", "60", "--plot", "AdaBoost curves").open(encoding="utf-8-sig")
    )
    assert [float(row["y"]) for row in rows if row["line"] == "training"] == fit.curve().train.tolist()


def test_a_gifs_frames_are_the_rounds(export):
    gif = Image.open(export("a.gif", "--size", "1100x660"))
    frames = [np.asarray(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(gif)]
    assert (len(frames), gif.info["loop"]) == (7, 0)
    maps = np.s_[100:280, :800]
    stills = [
        np.asarray(Image.open(export("a.png", "--size", "1100x660", "--round", position)), int)
        for position in "135"
    ]
    assert np.argmin([np.abs(frames[4][maps] - still[maps]).mean() for still in stills]) == 1
    assert all((frame[-8:] == frames[0][-8:]).all() for frame in frames)


def test_the_gif_encoder_loses_nothing_of_a_few_colours(tmp_path):
    frames = np.random.default_rng(0).choice(np.uint32([0xFFFFFF, 0xFDFDFE, 0x1C74BC, 0]), (3, 20, 30))
    encoder = GifEncoder(frames[:1])
    for frame in frames:
        encoder.add(frame, 100)
    (tmp_path / "a.gif").write_bytes(encoder.finished())
    decoded = [
        np.asarray(frame.convert("RGB"), int)
        for frame in ImageSequence.Iterator(Image.open(tmp_path / "a.gif"))
    ]
    assert (np.array(decoded) @ [65536, 256, 1] == frames).all()


@pytest.mark.parametrize("last", [1, 72, 73, 10_000])
def test_a_gif_has_a_bounded_number_of_frames(last):
    positions = frame_positions(last)
    assert positions == sorted(set(positions))
    assert (positions[0], positions[-1]) == (0, last)
    assert len(positions) <= 73


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-o", "a.jpg"], "must end in one of .png"),
        (["-o", "missing/a.png"], f"Cannot write {Path('missing/a.png')}"),
        (["-o", "a.png", "--plot", "nothing"], "AdaBoost map; Gradient boosting map"),
        (["-o", "a.png", "--round", "7"], "--round must be from 0 to 6"),
        (["-o", "a.png", "--size", "9x9"], "1920x1080"),
        (["-o", "a.png", "--option", "x"], "rounds_page=loss"),
        (
            ["-o", "a.png", "--option", "log_round=true"],
            "no option 'log_round'. It has: band_percent, cross_validation_curve, ",
        ),
        (["-o", "a.png", "--option", "log_rounds=yes"], "log_rounds: expected true or false"),
        (["-o", "a.png", "--view", "rounds", "--option", "rounds_page=los"], "loss"),
        (["-o", "a.png", "--view", "data", "--option", "data_part=1"], "data_part: expected"),
        (["-o", "a.gif", "--view", "tuning"], "nothing to animate"),
        (["-o", "a.gif", "--rounds", "2-7"], "ends at round 6"),
        (["-o", "a.gif", "--rounds", "5-2"], "the earlier round first"),
        (["-o", "a.gif", "--pace", "nan"], "from 0.02 to 10"),
        (["-o", "a.png", "--pace", "1"], "are for a .gif"),
        (["-o", "a.pdf", "--slides"], "takes only --size and --theme"),
        (["-o", "a.csv", "--plot", "AdaBoost map"], "no curves"),
        (["-o", "a.pdf", "--view", "evidence", "--dataset", "ten_points"], "needs validation cases"),
        (["-o", "a.png", "--dataset", "blank_two_classes"], "too few points"),
        (["table.csv", "-o", "table.csv"], "is an input file"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(
    protected_application, tmp_path, monkeypatch, capsys, words, message
):
    monkeypatch.chdir(tmp_path)
    before = {"a.png": "earlier", "table.csv": "x,y\n1,2\n"}
    for name, text in before.items():
        (tmp_path / name).write_text(text)
    assert main(["export", *SETTINGS, *words]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == before


def test_a_name_without_a_suffix_replaces_nothing_unasked(user, tmp_path, monkeypatch):
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "a"), "PDF document (*.pdf)")
    )
    (tmp_path / "a.pdf").write_text("earlier")
    user.window.menus.actions["Export evidence report…"].trigger()
    user.settle()
    assert (tmp_path / "a.pdf").read_text() == "earlier"
    user.click(user.window.notice.buttons["Replace it"])
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_a_saved_experiment_exports_as_it_was_left(protected_application, tmp_path):
    document = Document(SMALL, 2, {"tab": "rounds", "rounds_model": "random_forest"})
    save_document(document, tmp_path / "a.elab")
    assert main(["export", str(tmp_path / "a.elab"), "-o", str(tmp_path / "a.svg")]) == 0
    assert "Rounds  ·  Random forest  ·  Tree round 2 of 6" in svg_words(tmp_path / "a.svg")


def test_the_menu_exports_the_finished_fit_as_it_was_asked_for(user, tmp_path, monkeypatch):
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "figure"), "SVG drawing (*.svg)")
    )
    user.session.change(iterations=1500)
    user.window.menus.actions["Export picture…"].trigger()
    user.find("Format").setCurrentText("SVG drawing")
    user.find("Export…").click()
    user.session.change(iterations=2)
    user.settle()
    words = svg_words(tmp_path / "figure.svg")
    assert "Gradient boosting: 1,500 rounds" in words
    assert " ".join(finished_board(Experiment(iterations=1500)).verdict.summary.split()[:4]) in words
    assert user.window.notice.label.text() == "Exported figure.svg."


def test_a_gif_shows_progress_and_can_be_cancelled(user, tmp_path):
    exporter, windows = user.window.exporter, len(QApplication.topLevelWindows())
    exporter.save(tmp_path / "a.gif", exporter.request())
    user.wait_until(lambda: user.window.notice.bar.value() > 0)
    assert user.session.position == 300
    assert not list(tmp_path.iterdir())  # so being killed now would leave nothing behind
    user.click(user.window.notice.buttons["Cancel"])
    assert not list(tmp_path.iterdir())
    assert len(QApplication.topLevelWindows()) == windows


def test_closing_the_window_abandons_an_export_quietly(user, tmp_path):
    exporter = user.window.exporter
    exporter.save(tmp_path / "a.png", exporter.request())
    user.window.close()
    assert user.window.notice.topic == ""
    assert not list(tmp_path.iterdir())


def test_the_menu_copies_code_that_runs(user):
    user.session.set_position(12)
    user.window.menus.actions["Copy as scikit-learn code"].trigger()
    user.settle()
    exec(QApplication.clipboard().text(), made := {})
    assert made["gradient_boosting"].n_estimators == 12


def test_an_export_outlasts_a_change_of_theme(open_window, tmp_path):
    user = open_window(SMALL)
    user.window.exporter.save(tmp_path / "a.gif", user.window.exporter.request())
    user.wait_until(lambda: user.window.notice.bar.value() > 0)
    user.session.set_option(options.THEME, "dark")
    user.settle()
    assert [path.name for path in tmp_path.iterdir()] == ["a.gif"]
    frames = ImageSequence.Iterator(Image.open(tmp_path / "a.gif"))
    assert [np.mean(frame.convert("L")) < 80 for frame in frames] == [True] * 7
