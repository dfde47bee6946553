"""How a round is explained: one file for each method that a model can declare."""

from gui.views.rounds.explanations.averaging import AveragingExplanation
from gui.views.rounds.explanations.general import Explanation
from gui.views.rounds.explanations.gradient import GradientExplanation
from gui.views.rounds.explanations.median import MedianExplanation
from gui.views.rounds.explanations.reweighting import ReweightingExplanation

EXPLANATIONS: dict[str | None, type[Explanation]] = {
    "reweighting": ReweightingExplanation,
    "gradient": GradientExplanation,
    "averaging": AveragingExplanation,
    "median": MedianExplanation,
    None: Explanation,
}
