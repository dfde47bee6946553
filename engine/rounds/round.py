"""The round at a place on the timeline, read back as its model's method calls for."""

from engine.ensembles.fit import Fit
from engine.rounds.averaging import AveragingRound
from engine.rounds.general import Round
from engine.rounds.gradient import GradientRound
from engine.rounds.reweighting import ReweightingRound

_ROUNDS = {
    "reweighting": ReweightingRound,
    "gradient": GradientRound,
    "averaging": AveragingRound,
    None: Round,
}


def round_of(fit: Fit, position: int, output: int = 0) -> Round:
    """A shorter model holds at its last round."""
    return _ROUNDS[fit.model.method](fit, min(position, len(fit)), output)
