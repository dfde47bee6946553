"""What a loss declares about itself, and how compiled code reaches the chosen one.

Outcomes y are numbers, or class indices. F is the score, r = −∂L/∂F is the pseudo-residual, and w is a
case's weight. A loss may have one parameter: a threshold δ, a power or a level.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from engine.common.arrays import Floats, Rows, as_floats
from engine.common.errors import InputError
from engine.data.dataset import Dataset, Task
from engine.ensembles.link import SUM, Link, fill_softmax
from engine.kernels.compiled import inlined, kernel, shared
from engine.kernels.dispatch import chosen_from
from engine.metrics import METRICS
from engine.settings import LOSS, Number

BALANCE_SUMS = 5


class Leaf(NamedTuple):
    """A leaf's rows, and arrays over all the training cases."""

    rows: Rows
    outcome: Floats
    score: Floats
    residual: Floats
    weights: Floats  # empty if all are 1; see `weight_in`
    parameter: float
    l2: float  # λ; 0 with gradient splits
    spare: Floats  # working memory: a number for each of its rows, and as many again from `len(outcome)` on


@inlined
def weight_in(leaf: Leaf, row: Any) -> float:
    return leaf.weights[row] if len(leaf.weights) else 1.0


class Loss(ABC):
    """A subclass under `@register_loss` is a whole loss. Its static methods are compiled.

    In its formulas `$y` is an italic letter, `_{old}` a subscript, `^(…)` a power, `[a / b]` a fraction, and
    `{name}` a number that the Rounds tab fills in.
    """

    name: ClassVar[str]
    label: ClassVar[str]
    class_counts: ClassVar[range] = range(1)  # of the targets that it accepts; a numeric target has 0
    link: ClassVar[Link] = Link(SUM)
    metric: ClassVar[str]  # the one that measures what this loss makes small
    setting: ClassVar[Number | None] = None  # that gives its parameter
    parameter: ClassVar[float] = 0.0  # if no setting does
    family: ClassVar[str] = ""  # losses of one family are drawn side by side
    scikit_learn_name: ClassVar[str | None] = None
    scikit_learn_bins: ClassVar[bool] = False  # only the histogram booster has it
    formula: ClassVar[str]
    residual_formula: ClassVar[str]
    curvature_formula: ClassVar[str] = "the loss's curvature"
    step_formula: ClassVar[str] = "[Σ $r / Σ curvature]"
    penalised_step_formula: ClassVar[str] = ""  # if λ neither joins Σ curvature nor shrinks by n / (n + λ)
    start_formula: ClassVar[str] = "the best constant"
    link_formula: ClassVar[str] = ""
    class_codes: ClassVar[tuple[str, str]] = ("0", "1")  # what y stands for in the formulas
    residual_name: ClassVar[str] = "residual y − F"  # of a number: what its curve is drawn over
    least_residual: ClassVar[float] = -np.inf
    has_unit_curvature: ClassVar[bool] = False
    takes_newton_step: ClassVar[bool] = True

    @abstractmethod
    def values(self, outcome: Floats, scores: Floats, parameter: float) -> Floats:
        """L for each case; `scores` is (outputs, cases)."""

    @staticmethod
    @abstractmethod
    def pseudo_residual(y: float, score: float, parameter: float) -> float: ...

    @staticmethod
    @abstractmethod
    def curvature(y: float, score: float, residual: float, parameter: float) -> float:
        """∂²L/∂F². A loss that is straight somewhere gives 1, as if it were the squared loss."""

    @abstractmethod
    def best_constant(self, train: Dataset, parameter: float) -> Floats:
        """F₀, for each output."""

    @staticmethod
    def choose_threshold(
        outcome: Floats, score: Floats, weights: Floats, is_weighted: bool, spare: Floats
    ) -> float:
        """δ for one round, if the parameter is left to the loss."""
        return 0.0

    @staticmethod
    def leaf_step(rate: float, leaf: Leaf) -> float:
        """ν γ. Unless a loss gives its own, γ is the Newton step, Σ w r / (Σ w curvature + λ)."""
        raise NotImplementedError

    @staticmethod
    def fill_balance_sums(
        outcome: Floats, score: Floats, weights: Floats, parameter: float, spare: Floats, sums: Floats
    ) -> None:
        """Up to BALANCE_SUMS sums over these cases, for `balance`. `spare` has two numbers for each case."""
        return

    @staticmethod
    def balance(sums: Floats, parameter: float, most: float) -> tuple[float, float]:
        """What to add to every score after a round, and the training loss then. It must not pass `most` by that."""
        return 0.0, 0.0

    def weight_scale(self, train: Dataset, parameter: float) -> float:
        """What the case weights are multiplied by, so that the unit of an exposure does not change what λ does."""
        return 1.0

    def residual_of(self, outcome: Floats, score: Floats) -> Floats:
        """Where cases with a numeric outcome lie along its curve."""
        return outcome - score

    def outcome_at(self, residuals: Floats) -> Floats:
        """The outcomes that lie there when the score is 0."""
        return residuals

    def scikit_learn_arguments(self, parameter: float) -> tuple[dict[str, object], tuple[str, ...]]:
        """What selects it there, and any imports that this needs."""
        return {"loss": f'"{self.scikit_learn_name}"'} if self.scikit_learn_name else {}, ()

    def step_terms(self, gaps: Floats, weights: Floats, parameter: float) -> dict[str, float]:
        """If it takes no Newton step: what adds up to γ before λ, by name, from a leaf's y − F."""
        return {}

    def ratio_terms(self, outcome: Floats, score: Floats, parameter: float) -> tuple[Floats, Floats] | None:
        """If γ is ln((Σ w a + λ) / (Σ w b + λ)): each case's a and b."""
        return None

    def check_target(self, cases: Dataset, parameter: float) -> None:
        """Raises InputError if the loss cannot take some outcome. It takes what its metric takes."""
        replace(METRICS[self.metric], parameter=parameter).check(cases, f"{self.label} loss")

    @property
    def default_metric(self) -> str | None:
        """Its own, if the task's usual metric would misjudge it."""
        return None if METRICS[self.metric].is_general else self.metric

    @property
    def peers(self) -> list["Loss"]:
        """Itself, and those that are drawn beside it."""
        return [loss for loss in losses_for(self.class_counts[0]) if loss.family == self.family]

    def parameter_in(self, settings: object) -> float:
        """As an experiment or a model has it; 0 if the loss is to choose it in each round."""
        return float(getattr(settings, self.setting.name) or 0) if self.setting else self.parameter

    @property
    def task(self) -> Task:
        return "regression" if 0 in self.class_counts else "classification"

    @property
    def has_threshold(self) -> bool:
        return self.choose_threshold is not Loss.choose_threshold

    @property
    def is_balanced(self) -> bool:
        return self.balance is not Loss.balance

    @property
    def code(self) -> int:
        """What stands for it in compiled code."""
        return list(LOSSES).index(self.name)

    def pseudo_residuals(self, outcome: Floats, scores: Floats, parameter: float) -> Floats:
        """In the shape of `scores`."""
        residuals = np.empty(scores.shape)
        fill_pseudo_residuals(
            self.code, as_floats(outcome), as_floats(scores), float(parameter), residuals, (0, len(outcome))
        )
        return residuals

    def curvatures(self, outcome: Floats, scores: Floats, parameter: float) -> Floats:
        """In the shape of `scores`."""
        residuals, curvatures = self.pseudo_residuals(outcome, scores, parameter), np.empty(scores.shape)
        for score, residual, curvature in zip(as_floats(scores), residuals, curvatures, strict=True):
            _curvatures(self.code, as_floats(outcome), score, residual, float(parameter), curvature)
        return curvatures


LOSSES: dict[str, Loss] = {}  # of those that suit some data, the first is the default
Declared = TypeVar("Declared", bound=type[Loss])


def register_loss(kind: Declared) -> Declared:
    LOSSES[kind.name] = kind()
    LOSS.options[kind.name], LOSS.class_counts[kind.name] = kind.label, kind.class_counts
    return kind


def losses_for(class_count: int) -> list[Loss]:
    return [LOSSES[name] for name in LOSS.options_for(class_count)]


def find_loss(name: str | None, class_count: int) -> Loss:
    suitable = LOSS.options_for(class_count)
    if name is not None and name not in suitable:
        data = f"{class_count} classes" if class_count else "regression"
        raise InputError(f"The {name} loss does not apply to {data}; choose {' or '.join(suitable)}.")
    return LOSSES[name or next(iter(suitable))]


_shared_once = cache(shared)  # so that a method that several losses inherit is compiled once


def _for_each_loss(build: Callable[[type[Loss]], Callable[..., Any]]) -> Callable[..., Any]:
    """A compiled function whose first argument is the code of a loss. Each loss gets its own loops."""

    def functions() -> Sequence[Callable[..., Any]]:
        return [_shared_once(build(type(loss))) for loss in LOSSES.values()]

    return chosen_from(functions)


@_for_each_loss
def _fill_residuals(loss: type[Loss]) -> Callable[..., None]:
    pseudo_residual = inlined(loss.pseudo_residual)

    def fill(outcome: Floats, score: Floats, parameter: float, residual: Floats) -> None:
        for case in range(len(outcome)):
            residual[case] = pseudo_residual(outcome[case], score[case], parameter)

    return fill


@_for_each_loss
def fill_curvatures(loss: type[Loss]) -> Callable[..., None]:
    curvature_at = inlined(loss.curvature)

    def fill(outcome: Floats, score: Floats, residual: Floats, parameter: float, curvature: Floats) -> None:
        for case in range(len(outcome)):
            curvature[case] = curvature_at(outcome[case], score[case], residual[case], parameter)

    return fill


@_for_each_loss
def choose_threshold(loss: type[Loss]) -> Callable[..., float]:
    return loss.choose_threshold


@_for_each_loss
def fill_balance_sums(loss: type[Loss]) -> Callable[..., None]:
    return loss.fill_balance_sums


@_for_each_loss
def balance(loss: type[Loss]) -> Callable[..., tuple[float, float]]:
    return loss.balance


@_for_each_loss
def leaf_step(loss: type[Loss]) -> Callable[[float, Leaf], float]:
    curvature_at = inlined(loss.curvature)

    def newton_step(rate: float, leaf: Leaf) -> float:
        slope = curvature = 0.0
        for at in range(len(leaf.rows)):
            row = leaf.rows[at]
            weight, residual = weight_in(leaf, row), leaf.residual[row]
            slope += weight * residual
            curvature += weight * curvature_at(leaf.outcome[row], leaf.score[row], residual, leaf.parameter)
        return rate * slope / (curvature + leaf.l2) if slope else 0.0

    return newton_step if loss.leaf_step is Loss.leaf_step else loss.leaf_step


@kernel
def fill_pseudo_residuals(
    loss: int, outcome: Floats, scores: Floats, parameter: float, residuals: Floats, cases: tuple[int, int]
) -> None:
    """For a range of cases. Several classes have one loss, that of the softmax, whose pseudo-residuals are y − p."""
    own = slice(*cases)
    if len(scores) == 1:
        _fill_residuals(loss, outcome[own], scores[0][own], parameter, residuals[0][own])
        return
    fill_softmax(1.0, scores, residuals, cases)
    for label in range(len(scores)):
        classes, residual = outcome[own], residuals[label][own]
        for case in range(len(classes)):
            residual[case] = (classes[case] == label) - residual[case]


@kernel
def _curvatures(
    loss: int, outcome: Floats, score: Floats, residual: Floats, parameter: float, curvature: Floats
) -> None:
    fill_curvatures(loss, outcome, score, residual, parameter, curvature)
