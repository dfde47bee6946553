"""The ghost that a change of settings leaves of a model's curve."""

from engine.comparison import Comparison
from engine.ensembles.fit import Curve
from engine.experiment import Experiment
from gui.state import is_same_data


class Trail:
    """A whole drag leaves one ghost: the curve as it was when the hand took hold."""

    def __init__(self) -> None:
        self._settled: tuple[Experiment, Curve] | None = None
        self._ghost: Curve | None = None

    def follow(self, comparison: Comparison, curve: Curve, is_dragging: bool) -> Curve | None:
        experiment = comparison.experiment
        if self._settled and experiment != self._settled[0]:
            before, earlier = self._settled
            is_same_scale = before.chosen_metric == comparison.metric
            is_comparable = is_same_scale and is_same_data(before.source, experiment.source)
            self._ghost = earlier if is_comparable else None
        if comparison.progress == 1 and not is_dragging:
            self._settled = experiment, curve
        return self._ghost
