import json

import pytest

from engine.common.errors import InputError
from engine.evidence.scorecards.scorecard import CellError, scorecard_of
from engine.evidence.scorecards.sheets import PRESETS, table_of, with_pasted
from engine.evidence.scorecards.working import headline_scores, work_out
from main import main

ANSWERS = [
    {"RMSE": [2.5495, 1.5811], "MAE": [2.5, 1.5]},
    {"RMSE": [1, 0.7071, 1.8708]},
    {"RMSE": [1, 0.8165]},
    {"accuracy": [1, 0.75], "log loss": [0.4338, 0.3375]},
    {"accuracy": [1, 1], "log loss": [0.2231, 0.3081]},
    {"MAE": [1.4 / 4.5, 2.6 / 4.5]},
]


def card_of(sheet):
    return scorecard_of(
        table_of([line.split(",") for line in sheet.split()] if isinstance(sheet, str) else sheet), "outcome"
    )


@pytest.fixture
def score(tmp_path, capsys):
    def score(text, *words):
        (tmp_path / "in.csv").write_text(text)
        status = main(["score", str(tmp_path / "in.csv"), "--target", "y", "--json", *words])
        out, err = capsys.readouterr()
        return json.loads(out) if status == 0 else (status, err)

    return score


@pytest.mark.parametrize(("sheet", "answers"), list(zip(PRESETS.values(), ANSWERS, strict=True)))
def test_the_worked_examples(sheet, answers):
    scores = headline_scores(card_of(sheet))
    for measure, expected in answers.items():
        assert list(scores[measure].values()) == pytest.approx(expected, abs=5e-5)


def test_the_working_shows_each_step():
    card = card_of(PRESETS["Two sets of errors"])
    working = work_out(card, card.entries[0])
    assert working.columns["y − ŷ"] == ["−2", "2", "−3", "3"]
    assert working.lines[:2] == (
        "Mean squared error = (4 + 4 + 9 + 9) / 4 = 26 / 4 = 6.5",
        "RMSE = √6.5 = 2.5495",
    )


@pytest.mark.parametrize(
    ("sheet", "cell", "words"),
    [
        ("outcome,A 1,0.2 0,1.2", ("A", 1), "1.2 is not a probability"),
        ("outcome,A no,-0.2 yes,1", ("A", 0), "-0.2 is not a probability"),
        ("outcome,{A} 1,2 5,4 7", ("{A}", 2), "{A} has 2, and outcome has 3"),
        ("outcome,A 1,2 5,4 ,7", ("outcome", 2), "no outcome"),
        ("outcome,A 1,2 5,4x 7,7", ("A", 1), "'4x' is not a number"),
        ("outcome,A 1,2 5x,4 7,7", ("outcome", 1), "'5x' is not a number"),
        ("outcome,A 1,2 5,1e200 7,7", ("A", 1), "past the limit"),
        ("outcome,A cat,cat dog,dgo", ("A", 1), "not one of the classes"),
    ],
)
def test_a_wrong_cell_is_named(sheet, cell, words):
    with pytest.raises(CellError) as caught:
        card_of(sheet)
    assert list(caught.value.cells) == [cell]
    assert words in caught.value.cells[cell]


@pytest.mark.parametrize(
    "sheet",
    [
        "outcome,A no,.2 Yes,.4 yes,90%",
        "outcome,A -1,.2 1,.4 1,.9",
        "outcome,A 1,1 2,1 2,2",
        "outcome,A a,a b,a b,b",
    ],
)
def test_classes_may_be_written_in_any_way(sheet):
    assert headline_scores(card_of(sheet))["accuracy"]["A"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("text", "row", "expected"),
    [
        ("10, 20, 30", 1, [["y"], ["10"], ["20"], ["30"]]),
        ("10, 20", 0, [["y"], ["10"], ["20"]]),
        ("0,7\n0,25\n", 1, [["y"], ["0,7"], ["0,25"]]),
        ("1\t2\r\n3\t\r\n", 0, [["y", ""], ["1", "2"], ["3", ""]]),
        ("a,b\n1,2\n3,4", 1, [["a", "b"], ["1", "2"], ["3", "4"]]),
        ("1,0\n0,1\n1,1", 1, [["y", ""], ["1", "0"], ["0", "1"], ["1", "1"]]),
    ],
)
def test_pasting(text, row, expected):
    assert with_pasted([["y"]], row, 0, text) == expected


def test_too_large_a_paste_is_refused():
    with pytest.raises(InputError, match="1,000 cases"):
        with_pasted([], 1, 0, "1\n" * 2000)


def test_the_command_scores_a_file(score):
    text = "id,y,forest,boosting\n1,1,.7,.9\n2,1,.6,.4\n3,0,.4,.1\n4,0,.3,.2\n"
    assert score(text)["scores"] == {"forest": 0, "boosting": 0.25}
    assert score(text, "--threshold", "0.35")["scores"] == {"forest": 0.25, "boosting": 0}
    assert score(text, "--positive", "0")["scores"] == {"forest": 1, "boosting": 0.75}
    result = score(text, "--metric", "log_loss")
    assert (result["metric"], result["verdict"]["leader"]) == ("log_loss", "boosting")


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        ("y,a\n1,.5\n0,1.5\n", [], "Line 3, column 'a': 1.5 is not a probability"),
        ("y,a\n1,.5\n0,.5\n", ["--threshold", "2"], "from 0 to 1"),
        ("y,a\n1,2\n5,4\n7,7\n", ["--threshold", ".2"], "needs two classes"),
        ("y\n1\n0\n", [], "a column of predictions"),
        ("y,a\nno,.5\nno,.2\n", [], "Every outcome is 'no'"),
    ],
)
def test_the_command_refuses_bad_input_in_one_line(score, text, words, message):
    status, error = score(text, *words)
    assert (status, error.count("\n")) == (2, 1)
    assert message in error


@pytest.mark.parametrize(
    ("dataset", "metric"),
    [("moons", "error"), ("penguins", "log_loss"), ("breast_cancer", "brier"), ("concrete", "rmse")],
)
def test_the_predictions_of_compare_score_as_they_did_there(dataset, metric, tmp_path, capsys):
    path, shared = str(tmp_path / "out.csv"), ["--json", "--metric", metric]
    main(
        [
            "compare",
            "--dataset",
            dataset,
            "--iterations",
            "20",
            "--forest-size",
            "20",
            "--predictions",
            path,
            *shared,
        ]
    )
    compared = json.loads(capsys.readouterr().out)
    assert main(["score", path, "--target", "observed", *shared]) == 0
    scored = json.loads(capsys.readouterr().out)
    assert scored["scores"] == pytest.approx(
        {key: model["score"] for key, model in compared["models"].items()}
    )
    assert scored["verdict"]["interval"] == pytest.approx(compared["verdict"]["interval"])
