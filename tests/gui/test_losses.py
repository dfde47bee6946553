"""The losses for counts, costs and quantiles, through the window."""

import pytest

from engine import Experiment, named_source
from engine.display import options
from gui.plots import Plot
from tests.gui.test_every_page import writings


@pytest.fixture
def user(open_window):
    return open_window(Experiment(named_source("claims"), iterations=20, forest_size=10, splits="newton"))


def test_a_loss_enables_its_own_setting_and_brings_its_metric(user):
    power, level = (user.find(f"{name} value") for name in ("Tweedie power", "Quantile level"))
    assert not power.isEnabled()
    assert not level.isEnabled()
    user.pick("Loss", "Tweedie")
    assert (power.isEnabled(), level.isEnabled()) == (True, False)
    assert "Tweedie deviance (1.2)" in user.type("Tweedie power", "1.2").frame.comparison.verdict.summary
    user.pick("Loss", "quantile")
    assert (power.isEnabled(), level.isEnabled()) == (False, True)
    assert "pinball loss (0.25)" in user.type("Quantile level", "0.25").frame.comparison.verdict.summary


@pytest.mark.parametrize("loss", ["Poisson", "gamma", "Tweedie", "quantile"])
def test_the_loss_and_its_rounds_are_drawn(user, loss):
    def words():
        plots = [plot for plot in user.settle().findChildren(Plot) if plot.isVisible()]
        return {writing.text for plot in plots for writing in writings(plot)}

    user.pick("Loss", loss)
    assert loss in words()
    user.session.set_options({options.TAB: "rounds", options.ROUNDS_MODEL: "gradient_boosting"})
    for page in ("case", "arithmetic", "loss"):
        user.session.set_option(options.ROUNDS_PAGE, page)
        shown = words()
    assert loss in shown
