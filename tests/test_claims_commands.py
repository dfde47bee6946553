import csv
import json

import numpy as np
import pytest

from engine.tables.writing import write_csv
from main import main
from tests.engine.tables.test_weighting import policies

QUICK = ["--iterations", "30", "--forest-size", "10"]


@pytest.fixture
def path(tmp_path):
    write_csv(
        tmp_path / "policies.csv", {column.name: column.values.tolist() for column in policies().columns}
    )
    return str(tmp_path / "policies.csv")


def result_of(capsys, *words):
    assert main([*words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def columns_of(path):
    with path.open(encoding="utf-8-sig") as file:
        names, *rows = csv.reader(file)
    return dict(zip(names, np.array(rows, float).T, strict=True))


def test_saved_predictions_score_as_they_were_compared(capsys, path, tmp_path):
    out = tmp_path / "out.csv"
    compared = result_of(capsys, "compare", path, "--weight", "share", "--predictions", str(out), *QUICK)
    data, columns = compared["data"], columns_of(out)
    assert (data["weight"], data["exposure"], data["features"]) == ("share", "exposure", ["age"])
    scored = result_of(capsys, "score", str(out), "--target", "observed")
    assert compared["metric"] == scored["metric"] == "poisson"
    assert scored["scores"] == pytest.approx(
        {key: model["score"] for key, model in compared["models"].items()}
    )
    totals = compared["models"]["random_forest"]["totals"]
    assert totals["expected"] == pytest.approx(columns["weight"] @ columns["random_forest"])
    assert totals["observed"] == pytest.approx(columns["weight"] @ columns["observed"])


def test_new_rows_get_an_expected_count_and_a_rate(capsys, path, tmp_path):
    new, out = tmp_path / "new.csv", tmp_path / "out.csv"
    words = "compare", path, "--predict", str(new), "--predictions", str(out), *QUICK
    new.write_text("age,share,exposure\n30,2,0.5\n30,2,2\n")
    result_of(capsys, *words)
    rate, expected = (columns_of(out)[name] for name in ("gradient_boosting rate", "gradient_boosting"))
    assert rate[0] == rate[1] > 0
    assert expected == pytest.approx(rate * [0.5, 2])
    new.write_text("age,share\n30,2\n40,2\n")
    result_of(capsys, *words)
    assert columns_of(out)["gradient_boosting rate"][0] == rate[0]
    assert "gradient_boosting" not in columns_of(out)


def test_the_text_names_the_exposure_and_a_biased_total(capsys, path):
    assert main(["compare", path, "--loss", "absolute", *QUICK]) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert "Exposure: exposure, so models predict the rate" in text
    assert "Total claims observed expected" in text
    assert "low for gradient boosting" in text
    assert result_of(capsys, "compare", path, "--use", "exposure", *QUICK)["data"]["exposure"] is None


def test_score_takes_a_metrics_parameter(capsys, tmp_path):
    (path := tmp_path / "a.csv").write_text("y,w,A\n0,3,1\n5,1,1\n")
    words = "score", str(path), "--target", "y", "--weight", "w", "--quantile", "0.8"
    assert result_of(capsys, *words, "--metric", "pinball")["scores"] == {"A": pytest.approx((0.6 + 3.2) / 4)}
    assert main([*words, "--metric", "mae"]) == 2
    assert "--quantile does not apply to MAE" in capsys.readouterr().err
