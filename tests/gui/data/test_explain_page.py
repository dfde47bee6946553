"""Clicking a case, and what the Explain page and the swarm then show."""

import csv
import math
import re

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from engine import Experiment, TableSource, named_source, read_table
from engine.display import options
from engine.evidence.explaining import swarm
from engine.saving.files import open_document, save_document
from gui.widgets import figures_in
from main import main

SMALL = {"iterations": 12, "forest_size": 6, "train_size": 40, "validation_size": 50, "stop_early": False}


def experiment_on(data):
    return Experiment(named_source(data) if isinstance(data, str) else data).changed(**SMALL)


def shop_table(folder, extra=0):
    random, path = np.random.default_rng(0), folder / "shops.csv"
    lines = ["size,town,opened,sales" + "".join(f",noise {at}" for at in range(extra))]
    for _ in range(150):
        size, town, day = random.integers(10, 99), random.integers(3), random.integers(1, 29)
        is_gap = random.random() < 0.2
        sales = (200 if is_gap else size) + 50 * town + random.normal()
        cells = ["" if is_gap else size, ["Ayr", "Bath", "Cork"][town], f"2024-03-{day:02}", f"{sales:.2f}"]
        lines.append(",".join(map(str, [*cells, *random.integers(9, size=extra)])))
    path.write_text("\n".join(lines))
    return TableSource.guess(read_table(path), target="sales")


def open_explain(open_window, data):
    user = open_window(experiment_on(data), "data")
    user.click("Explain a case page")
    return user, user.view.explain


def click_point(user, plot, points, at):
    user.drag(plot, (points.x[at], points.y[at]))
    return int(points.cases.row_numbers[points.rows[at]])


def loneliest(points):
    gaps = np.hypot(points.x[:, None] - points.x, points.y[:, None] - points.y)
    return int(np.sort(gaps, axis=1)[:, 1].argmax())


def click_cell(user, table, row):
    table.scrollTo(index := table.model().index(row, 2))
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualRect(index).center())
    user.settle()


def test_a_click_on_a_map_explains_that_case_for_that_model_and_one_click_goes_back(open_window):
    user = open_window(experiment_on("moons"))
    plot, fit = user.view.cards["adaboost"].map, user.view.frame.fits["adaboost"]
    points = plot.scene_shown.train
    number = click_point(user, plot, points, at := loneliest(points))
    page, row = user.view.explain, points.cases.X[[points.rows[at]]]
    assert (page.part.currentText(), page.row_field.text()) == ("Training row", str(number))
    assert page.model.currentText() == "AdaBoost"
    assert page.prediction.text() == f"{fit.predict_proba(row)[0, 1]:.3f}"
    assert page.frame.waterfall.values == pytest.approx(fit.explain(row).values[0])
    base, sign, added, total = re.match(r"Base value (\S+) (.) (\S+) .* = (\S+),", page.link.text()).groups()
    base, added, total = (float(text.replace("−", "-")) for text in (base, sign + added, total))
    assert base + added == pytest.approx(total)
    assert 1 / (1 + math.exp(-total)) == pytest.approx(float(page.prediction.text()), abs=0.01)
    assert "1 / (1 + exp(" in page.link.text()
    user.click("Back")
    assert user.session.option(options.TAB) == "compare"


def test_editing_a_drag_and_a_click_on_nothing_explain_nothing(open_window):
    user = open_window(experiment_on("moons"))
    plot = user.view.cards["random_forest"].map
    points = plot.scene_shown.train
    user.drag(plot, (points.x[0], points.y[0]), (points.x[0] + 0.5, points.y[0]))
    user.drag(plot, (plot.ranges[0][0] + 0.01, plot.ranges[1][0] + 0.01))
    user.click("Edit points")
    click_point(user, plot, points, 0)
    assert user.session.option(options.TAB) == "compare"
    assert len(user.session.split.train) == 41


def test_the_waterfall_forms_round_by_round_while_its_axis_and_order_hold_still(open_window):
    user, page = open_explain(open_window, "friedman")
    whole, case, axis, order = page.frame.fit, page.frame.case, page.waterfall.ranges, page.waterfall.features
    for position in (0, 1, 5, 12):
        user.session.set_position(position)
        user.settle()
        fit, waterfall = whole.resized(position), page.frame.waterfall
        assert waterfall.values == pytest.approx(fit.explain([case.values]).values[0], abs=1e-12)
        assert waterfall.total == pytest.approx(fit.predict([case.values])[0])
        assert (page.waterfall.ranges, page.waterfall.features) == (axis, order)
        assert axis[0][0] < waterfall.edges(order).min() <= waterfall.edges(order).max() < axis[0][1]
    user.pick("Model to explain", "Single tree")
    assert not user.window.workspace.timeline.isEnabled()
    assert page.frame.waterfall.total == pytest.approx(page.frame.predictions[0])


def test_changed_values_move_the_prediction_and_one_click_undoes_them(open_window, tmp_path):
    user, page = open_explain(open_window, shop_table(tmp_path))
    before, fit, values = page.prediction.text(), page.frame.fit, page.frame.case.values.copy()

    def check():
        assert page.frame.case.values == pytest.approx(values, nan_ok=True)
        assert page.frame.waterfall.total == pytest.approx(fit.predict([values])[0])
        assert page.frame.predictions[0] == pytest.approx(fit.predict([values])[0])

    user.type("This case's size", "12.5")
    values[0] = 12.5
    check()
    for name, level in (("Ayr", 0), ("(missing)", np.nan), ("Cork", 2)):
        user.pick("This case's town", name)
        values[1] = level
        check()
    user.type("This case's size", " ")
    values[0] = np.nan
    check()
    slider = user.find("This case's size")
    QTest.mouseClick(slider, Qt.MouseButton.LeftButton, pos=QPoint(slider.width() - 1, 5))
    user.settle()
    values[0] = np.nanmax(fit.train.columns[0])
    check()
    for text in ("big", "inf", "5 kg"):
        user.type("This case's size", text)
        assert user.window.notice.topic == "problem"
        check()
    assert f"{before} before the changes" in page.caption.text()
    user.click("Reset values")
    assert (page.prediction.text(), page.frame.case.changed) == (before, [])


def test_dragging_the_ring_changes_the_case_and_other_data_forgets_that(open_window):
    user, page = open_explain(open_window, "moons")
    number = page.frame.case.row_number
    user.drag(page.map, page.map.ring, (0.5, 0.5), (1, 0))
    assert page.frame.case.row_number == number
    assert page.frame.case.values == pytest.approx([1, 0], abs=0.03)
    user.session.set_source(named_source("circles"))
    user.settle()
    assert user.view.explain.frame.case.changed == []


def test_a_wide_table_finds_a_feature_by_name(open_window, tmp_path):
    user, page = open_explain(open_window, shop_table(tmp_path, extra=40))
    chart, count = page.waterfall, len(page.frame.case.values)
    assert chart.spec.y.ticks(0, 0, 0)[-3][1] == f"{count - len(chart.features)} other features"
    hidden = next(at for at in range(count) if at not in page.values.rows)
    QTest.keyClicks(user.find("Find a feature"), name := page.frame.fit.schema.features[hidden].name)
    user.type(f"This case's {name}", "77")
    assert hidden in chart.features
    assert page.frame.case.changed == [hidden]


def test_a_row_of_the_table_is_explained_but_never_a_sealed_one(open_window, tmp_path):
    user = open_window(experiment_on(shop_table(tmp_path)), "data")
    user.click("Rows page")
    split, page = user.session.split, user.view.explain
    sealed, held_out = (int(part.row_numbers[3]) for part in (split.test, split.validation))
    click_cell(user, user.view.rows, sealed - 1)
    assert (user.view.pages.key, user.window.notice.topic) == ("rows", "problem")
    click_cell(user, user.view.rows, held_out - 1)
    assert (page.frame.case.part, page.frame.case.row_number) == ("validation", held_out)
    user.click("Next case")
    assert page.frame.case.row_number == min(n for n in split.validation.row_numbers if n > held_out)
    user.type("Row to explain", str(split.train.row_numbers[0]))
    assert page.frame.case.part == "training"
    user.type("Row to explain", str(sealed))
    assert page.frame.case.row_number not in split.test.row_numbers
    assert "sealed" in page.hint.text()
    user.click("Back")
    assert user.view.pages.key == "rows"


def test_several_classes_spell_out_the_softmax(open_window):
    user, page = open_explain(open_window, "penguins")
    probabilities = page.frame.fit.predict_proba([page.frame.case.values])[0]
    assert page.prediction.text() == f"{probabilities.max():.3f}"
    for name, probability in zip(page.frame.fit.classes, probabilities, strict=True):
        user.pick("Class to explain", f"for {name}")
        top, *terms = (float(x.replace("−", "-")) for x in re.findall(r"exp\((\S+?)\)", page.link.text()))
        assert math.exp(top) / sum(map(math.exp, terms)) == pytest.approx(probability, abs=0.01)


def test_a_weighted_median_says_why_it_has_no_waterfall_and_still_follows_changes(open_window):
    user, page = open_explain(open_window, "wave")
    user.pick("Model to explain", "AdaBoost")
    assert (page.waterfall.isVisible(), page.reason.isVisible()) == (False, True)
    assert "a median is no sum" in page.reason.text()
    user.type(f"This case's {page.frame.fit.schema.feature_names[0]}", "0.3")
    assert page.frame.predictions[0] == page.frame.fit.predict([[0.3]])[0]
    card = user.click("Feature importance page").importance.swarm
    assert "a median is no sum" in card.caption.text()
    user.pick("Model for Shapley values", "Gradient boosting")
    assert card.chart.shown


def test_a_log_link_is_spelled_out_and_an_early_stop_ends_the_waterfall(open_window):
    experiment = experiment_on("claims").changed(
        loss="gamma", stop_early=True, iterations=80, learning_rate=0.5
    )
    user = open_window(experiment)
    stopped = user.view.frame.fits["gradient_boosting"]
    user.session.set_options({options.TAB: "data", options.DATA_PAGE: "explain"})
    page = user.settle().explain
    assert len(page.frame.fit) == len(stopped) < 80
    total = float(re.search(r"exp\((\S+)\)", page.link.text())[1])
    assert math.exp(total) == pytest.approx(stopped.predict([page.frame.case.values])[0], rel=0.01)


def test_the_rounds_and_tree_tabs_lead_to_their_own_models(open_window):
    user = open_window(experiment_on("moons"), "tree")
    plot, tree = user.view.cards.plots.map, user.view.frame.shown.fit
    click_point(user, plot, plot.scene_shown.train, 0)
    assert user.view.explain.frame.fit.leaf_count == tree.leaf_count == 2
    user.session.set_option(options.TAB, "rounds")
    user.session.set_position(4)
    plot = user.settle().pictures.maps[0]
    number = click_point(user, plot, plot.scene_shown.train, loneliest(plot.scene_shown.train))
    frame = user.click("Explain").explain.frame
    assert (frame.case.row_number, frame.fit.model.key, len(frame.fit)) == (number, "adaboost", 4)


def test_the_swarm_holds_the_validation_cases_and_a_dot_leads_to_its_case(open_window):
    user = open_window(experiment_on("friedman"), "data")
    user.click("Feature importance page")
    user.pick("Model for Shapley values", "Random forest")
    card = user.view.importance.swarm
    values = card.chart.swarm.fit.explain(user.session.split.validation).values
    assert "all 50 validation rows" in card.caption.text()
    assert card.chart.shown[0].feature == np.abs(values).mean(axis=0).argmax()
    for dots in card.chart.shown:
        assert dots.values == pytest.approx(values[dots.cases, dots.feature])
    top = card.chart.shown[0]
    assert sorted(top.cases) == list(range(50))
    user.drag(card.chart, (top.values.max(), 0.8 * top.offsets[top.values.argmax()]))
    frame = user.view.explain.frame
    assert frame.fit.model.key == "random_forest"
    assert frame.waterfall.values[top.feature] == pytest.approx(top.values.max())
    user.click("Back")
    chart = user.view.importance.observed["gradient_boosting"]
    dots = chart.spec.parts[0]
    user.drag(chart, (dots.x.max(), dots.y[dots.x.argmax()]))
    assert user.view.explain.frame.case.index == dots.x.argmax()


def test_a_costly_swarm_takes_a_sample_until_all_rows_are_asked_for(open_window, monkeypatch):
    monkeypatch.setattr(swarm, "_MOST_VISITS", 1)
    user = open_window(experiment_on("moons").changed(validation_size=700), "data")
    card = user.click("Feature importance page").importance.swarm
    assert "a random 100 of the 700" in card.caption.text()
    user.click("Explain all rows")
    assert "all 700" in card.caption.text()
    assert card.go_on.isHidden()


def test_a_file_and_an_export_keep_the_case_and_its_changes(open_window, tmp_path):
    user, page = open_explain(open_window, shop_table(tmp_path))
    user.click("Next case")
    user.type("This case's size", "7")
    user.pick("This case's town", "(missing)")
    assert {figure.name for figure in figures_in(user.view)} == {"The case's map", "Waterfall"}
    changes = user.session.option(options.EXPLAIN_CHANGES)
    user.session.set_option(options.EXPLAIN_CHANGES, [*changes, ("an unsaved column", "a secret")])
    save_document(user.session.snapshot(), path := tmp_path / "case.elab")
    assert options.EXPLAIN_CHANGES.value_in(open_document(path).options) == [("size", 7), ("town", None)]
    out = tmp_path / "out.csv"
    assert main(["export", str(path), "--plot", "Waterfall", "-o", str(out)]) == 0
    rows = csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines())
    assert sum(float(row["y"]) for row in rows if float(row["x"]) == 12) == pytest.approx(
        page.frame.predictions[0]
    )


@pytest.mark.parametrize("unit", ["e20", "e-12"])
def test_huge_and_tiny_targets_have_a_waterfall(open_window, tmp_path, unit):
    path = tmp_path / "far.csv"
    path.write_text(
        "a,b,y\n" + "".join(f"{at % 9},{at % 7},{at % 9 * 4 + at % 7}.5{unit}\n" for at in range(90))
    )
    _, page = open_explain(open_window, TableSource.guess(read_table(path), target="y"))
    amounts = [part.text for part in page.waterfall.spec.parts if hasattr(part, "text")]
    assert sum(text.startswith(("+", "−")) for text in amounts) == 2


@pytest.mark.parametrize("page", ["data_page=explain", "data_page=models", "evidence_page=totals"])
def test_an_export_keeps_the_early_stop_secret_while_validation_is_hidden(
    protected_application, tmp_path, page
):
    def caption(is_hidden):
        words = f"export --dataset penguins --view {page.split('_')[0]} --option {page} --size 400x300"
        words += f" --iterations 60 --learning-rate 1 --forest-size 5 --option hide_validation={is_hidden}"
        assert main([*words.split(), "-o", str(tmp_path / "page.png")]) == 0
        return QImage(str(tmp_path / "page.png")).text("Description")

    assert re.search(r"\d+ of 60 rounds", caption("false"))
    assert "Gradient boosting: 60 rounds" in caption("true")
