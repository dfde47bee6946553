"""While validation is hidden, other validation cases must change nothing that a page shows."""

import pytest

from engine.data.simulated import Simulated
from engine.display import options
from engine.experiment import Experiment
from tests.gui.monkey.reach import PAGES

# These list the cases themselves, which are no secret.
_OF_CASES = {("data", "columns"), ("data", "rows"), ("data", "explain")}
_SMALL = {"iterations": 12, "forest_size": 4, "train_size": 60, "validation_size": 60, "stop_early": True}


@pytest.mark.parametrize("data", ["moons", "wave"])
def test_no_page_gives_validation_away(open_window, data):
    user = open_window(Experiment(Simulated(data), **_SMALL))
    session, giving_away = user.session, []
    session.set_option(options.HIDE_VALIDATION, True)
    for tab, option, page in [("compare", options.TAB, "compare"), *PAGES]:
        if (tab, page) in _OF_CASES or tab in ("tuning", "bias_variance"):  # those two are covered whole
            continue
        session.set_option(option, page)
        session.set_option(options.TAB, tab)
        pictures = []
        for _ in range(2):
            session.change(validation_draw=session.experiment.validation_draw + 1)
            pictures.append(user.settle().grab().toImage())
        if pictures[0] != pictures[1]:
            giving_away.append((tab, page))
    assert not giving_away
