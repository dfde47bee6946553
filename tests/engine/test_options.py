from typing import Any

import pytest

from engine.common.errors import InputError
from engine.display import options
from engine.display.options import OPTIONS
from engine.ensembles import MODELS

WRONG = [
    ("log_rounds", 1, "true or false"),
    ("rounds_case", True, "a whole number"),
    ("rounds_case", -1, "a whole number"),
    ("evidence_threshold", float("nan"), "from 0 to 1"),
    ("evidence_threshold", 10**400, "from 0 to 1"),
    ("rounds_page", ["loss"], "'tree', 'case', 'arithmetic', 'loss'"),
    ("rounds_stump_axis", True, "0, 1"),
    ("tuning_rounds", 100.0, "100, 300"),
    ("tuning_booster", "forest", "'gradient_boosting', 'random_forest'."),
    ("map_features", ["a", "b", "c"], "two features"),
    ("evidence_scorecard", [["y"], [None]], "a list of rows"),
]


@pytest.mark.parametrize(("name", "value", "words"), WRONG, ids=[case[0] for case in WRONG])
def test_a_wrong_value_is_refused_if_written_and_gives_the_default_if_stored(
    name: str, value: Any, words: str
) -> None:
    with pytest.raises(InputError, match=words):
        OPTIONS[name].check(value)
    assert OPTIONS[name].value_in({name: value}) == OPTIONS[name].default


def test_a_stored_value_is_read_as_its_type() -> None:
    stored = {"evidence_threshold": 1, "rounds_page": "loss"}
    assert repr(options.EVIDENCE_THRESHOLD.value_in(stored)) == "1.0"
    assert options.ROUNDS_PAGE.value_in(stored) == "loss"
    assert options.TUNING_TREES.value_in(stored) == 500


def test_a_newly_registered_model_can_be_chosen(monkeypatch: pytest.MonkeyPatch) -> None:
    assert options.ROUNDS_MODEL.value_in({"rounds_model": "fourth"}) == ""
    monkeypatch.setitem(MODELS, "fourth", MODELS["adaboost"])
    assert options.ROUNDS_MODEL.check("fourth") == options.TUNING_BOOSTER.check("fourth") == "fourth"
