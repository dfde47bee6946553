"""Everything that decides the numbers on screen, as one frozen value."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from engine import settings
from engine.data.by_hand import PENCIL_SETTINGS, example_name
from engine.data.simulated import Simulated
from engine.data.source import Sampling, Source
from engine.ensembles.adaboost import AdaBoost
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.gradient_boosting import GradientBoosting
from engine.ensembles.losses import LOSS, LOSSES, Loss, find_loss
from engine.ensembles.random_forest import RandomForest, SingleTree
from engine.metrics import METRIC, METRICS, Metric, find_metric
from engine.settings import Setting

SETTINGS: dict[str, Setting] = {
    setting.name: setting
    for setting in (*vars(settings).values(), LOSS, METRIC)
    if isinstance(setting, Setting)
}
_MODELS: tuple[type[Ensemble], ...] = (AdaBoost, GradientBoosting, RandomForest)


@dataclass(frozen=True)
class Experiment:
    """Each field but the source is described by the entry of SETTINGS with its name."""

    source: Source = field(default_factory=lambda: Simulated("moons"))
    train_size: int = 300
    validation_size: int = 2_000
    noise: float = 0.1
    outliers: float = 0.0

    learning_rate: float = GradientBoosting.learning_rate
    iterations: int = GradientBoosting.iterations
    depth: int = GradientBoosting.depth
    loss: str | None = GradientBoosting.loss
    subsample: float = GradientBoosting.subsample
    min_leaf: int = GradientBoosting.min_leaf
    start: str = GradientBoosting.start
    learner: str = AdaBoost.learner

    forest_size: int = RandomForest.size
    forest_depth: int | None = RandomForest.depth
    features_per_split: int | None = RandomForest.features_per_split
    forest_min_leaf: int | None = RandomForest.min_leaf
    voting: str = RandomForest.voting

    metric: str | None = None
    seed: int = 0
    train_draw: int = 0
    validation_draw: int = 0
    model_draw: int = 0

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            setting.check(getattr(self, name))
        # Both lookups refuse a choice that does not suit the data.
        _ = self.chosen_loss, self.chosen_metric

    @property
    def chosen_metric(self) -> Metric:
        return find_metric(self.metric, self.source.task)

    @property
    def chosen_loss(self) -> Loss:
        return find_loss(self.loss, self.source.task, self.source.class_count)

    @property
    def sampling(self) -> Sampling:
        return Sampling(*(getattr(self, own.name) for own in fields(Sampling)))

    @property
    def longest(self) -> int:
        """The length of the timeline."""
        return max(self.iterations, self.forest_size)

    @property
    def models(self) -> dict[str, Ensemble]:
        """The ensembles that apply to the data, by key."""
        kinds = _MODELS if self.source.task == "classification" else _MODELS[1:]
        return {kind.key: self._build(kind) for kind in kinds}

    @property
    def single_tree(self) -> SingleTree:
        """The baseline tree. It shares the forest's limits on depth and leaf size."""
        return SingleTree(depth=self.forest_depth, min_leaf=self.forest_min_leaf)

    @property
    def unused_settings(self) -> dict[str, str]:
        """The settings that have no effect on this data, each with the reason."""
        unused = dict(self.source.unused_settings)
        if self.source.task == "regression":
            unused["learner"] = "AdaBoost needs classes, and this target is a number."
            unused["voting"] = "Trees vote on classes. Numbers are always averaged."
        if self.source.feature_count == 1:
            unused["features_per_split"] = "There is only one feature, so this forest is bagging."
        return unused

    def changed(self, **values: Any) -> Self:
        return replace(self, **values)

    def with_source(self, source: Source) -> Self:
        """The same settings on other data. Those that do not suit it return to their defaults.

        A worked example brings its own settings, and takes them away again if they are untouched.
        """
        loss_suits = self.loss is not None and LOSSES[self.loss].suits(source.task, source.class_count)
        metric_suits = self.metric is not None and METRICS[self.metric].task == source.task
        features, before, after = self.features_per_split, example_name(self.source), example_name(source)
        moved = replace(
            self,
            source=source,
            loss=self.loss if loss_suits else None,
            metric=self.metric if metric_suits else None,
            features_per_split=features if features and features <= source.feature_count else None,
        )
        if after and after != before:
            return moved.changed(**PENCIL_SETTINGS)
        if before and not after and self == self.changed(**PENCIL_SETTINGS):
            return moved.changed(**{name: getattr(Experiment, name) for name in PENCIL_SETTINGS})
        return moved

    def _build(self, kind: type[Ensemble]) -> Ensemble:
        values = {own: getattr(self, setting.name) for own, setting in kind.field_settings.items()}
        return kind(**values | {"seed": (self.seed + 0x9E3779B1 * self.model_draw) % 2**32})
