"""The command draws a focused model as the window does, and gives away nothing that is hidden."""

import csv

import pytest

from main import main

SMALL = ["--iterations", "20", "--forest-size", "8", "--train-size", "60"]


@pytest.fixture
def export(protected_application, tmp_path):
    def export(name, *flags):
        assert main(["export", *SMALL, *flags, "-o", str(tmp_path / name)]) == 0
        return (tmp_path / name).read_bytes().decode("utf-8-sig", errors="replace")

    return export


def test_focus_draws_and_names_only_its_models(export):
    alone = export("one.svg", "--focus", "adaboost")
    assert "learner weight" in alone
    assert "alone" not in alone
    assert "Gradient boosting" not in alone
    assert "Random forest" not in alone
    rows = csv.DictReader(export("two.csv", "--focus", "gradient-boosting", "--focus", "forest").splitlines())
    assert {row["plot"] for row in rows} == {"Gradient boosting curves", "Random forest curves"}


def test_an_enlarged_plot_is_drawn_alone(export):
    drawing = export("map.svg", "--option", "enlarged=AdaBoost map")
    assert "AdaBoost map" in drawing
    assert "Bayes error" not in drawing


@pytest.mark.parametrize(("name", "view"), [("a.svg", "compare"), ("a.csv", "compare"), ("a.csv", "tree")])
def test_hidden_validation_is_in_no_export(export, name, view):
    flags = "--view", view, "--option", "hide_validation=true", "--stop-early"
    drawing = export(name, *flags)
    assert "training" in drawing
    assert not [
        word
        for word in ("best:", "stop:", "stopped", "Bayes", "out-of-bag", ",validation,", "ahead")
        if word in drawing
    ]


@pytest.mark.parametrize(
    "flags", [["--view", "rounds"], ["--focus", "forest", "--focus", "gradient_boosting"]]
)
def test_a_focus_that_cannot_be_drawn_is_refused(protected_application, tmp_path, capsys, flags):
    assert main(["export", "--focus", "adaboost", *flags, "-o", str(tmp_path / "a.png")]) != 0
    assert "--focus" in capsys.readouterr().err
