"""A fitted ensemble, as scripts and views see it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.common.arrays import Floats, as_floats
from engine.common.errors import InputError
from engine.data.costs import EQUAL_COSTS, Costs, every_class
from engine.data.dataset import Dataset, Schema
from engine.data.features import conform_columns, read_features
from engine.ensembles.explaining import Explainer, ShapleyValues
from engine.ensembles.model import Model
from engine.ensembles.run import Run, Wanted
from engine.ensembles.scoring import add_members, starting_scores
from engine.metrics import Metric


@dataclass(frozen=True, eq=False)
class Curve:
    """Entry k of each array is the score of the first k + 1 members. An array that does not apply is empty."""

    train: Floats
    validation: Floats
    out_of_bag: Floats  # NaN while no row has an out-of-bag tree


class Fit:
    """The first members of a run. It never changes, however the run goes on."""

    def __init__(self, model: Model, run: Run, count: int, costs: Costs = EQUAL_COSTS) -> None:
        self.model, self.run, self.members, self.costs = model, run, run.members, costs
        self._count = min(count, len(self.members))
        self.stopped: str | None = None  # why there are fewer members than were asked for
        if self._count < count and run.stopped:
            self.stopped = f"Stopped after {model.member_name} {self._count:,}: {run.stopped}."

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        return f"Fit({self.model!r}, {len(self):,} members)"

    def __getstate__(self) -> dict[str, Any]:
        """Its cases and trees. A run's locks and working memory are made afresh."""
        run = self.run
        return vars(self) | {"run": (run.datasets, run.members.batches, run.stopped), "members": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        datasets, batches, stopped = state["run"]
        run = state["model"].start_run(datasets["train"], datasets.get("validation"))
        run.resume(batches, stopped)
        vars(self).update(state, run=run, members=run.members)

    @property
    def train(self) -> Dataset:
        return self.run.datasets["train"]

    @property
    def schema(self) -> Schema:
        return self.train.schema

    @property
    def title(self) -> str:
        return self.model.title_on(len(self.train.columns))

    @property
    def label(self) -> str:
        return self.model.label_on(len(self.train.columns))

    @property
    def classes(self) -> tuple[Any, ...]:
        """The labels, in the order of `predict_proba`'s columns."""
        return self.schema.classes

    @property
    def epsilon(self) -> Floats:
        """AdaBoost's weighted error in each round."""
        return self.record("epsilon")

    @property
    def alpha(self) -> Floats:
        """AdaBoost's α in each round, before shrinkage."""
        return self.record("alpha")

    def record(self, name: str) -> Floats:
        """One of the model's `records`, for each member."""
        if name not in self.model.records:
            raise AttributeError(f"{self.title} has no {name}.")
        return self.members.record(name, 0, len(self))

    def resized(self, count: int) -> "Fit":
        """The same model with `count` members. Fewer costs nothing; more continues from the last."""
        if count != 0:
            self.model.size_setting().check(count)
        while len(self.run.members) < count and self.run.advance(count, None):
            pass
        return Fit(self.model, self.run, int(count), self.costs)

    def under(self, costs: Costs) -> Self:
        """The same trees, which call their classes by these costs."""
        if len(self.classes) != 2 and costs != EQUAL_COSTS:
            raise InputError("Costs need two classes.")
        return type(self)(self.model, self.run, len(self), costs)

    def curve(self, metric: Wanted = None) -> Curve:
        """The scores after each member; by default the error rate, the RMSE, or the loss's own metric.

        Asked for by name, they are as people read them, under the fit's costs. With a Metric, lower is better.
        """
        if isinstance(metric, Metric):
            curves = self.run.curves(len(self), metric)
        else:
            name = metric or (None if self.costs.are_equal else "cost")
            named = self.model.metric_on(self.train, name).under(self.costs)
            curves = {part: named.reading(curve) for part, curve in self.run.curves(len(self), named).items()}
        return Curve(*(curves.get(part, np.empty(0)) for part in ("train", "validation", "out_of_bag")))

    def predict(self, X: ArrayLike | Dataset) -> NDArray[Any]:
        """A value or a label for each row. With an exposure, the rate for one unit of it."""
        predictions = self.predictions(self.columns_of(X))
        return self.schema.labels(self.costs.classes(predictions) if self.classes else predictions[0])

    def explain(self, X: ArrayLike | Dataset) -> ShapleyValues:
        """What each feature adds to each row's prediction: its exact Shapley value."""
        return self.explainer().explain(self.columns_of(X))

    def explainer(self) -> Explainer:
        return Explainer(self.members, len(self), self.train)

    def predict_proba(self, X: ArrayLike | Dataset) -> Floats:
        """(rows, classes) probabilities."""
        if not self.classes:
            raise InputError("A regression has no probabilities; use predict.")
        return every_class(self.predictions(self.columns_of(X))).T

    def scores(self, columns: Floats) -> Floats:
        """What the link turns into predictions, as (outputs, rows), for columns laid out like a Dataset's."""
        scores = starting_scores(self.members, columns.shape[1])
        add_members(self.members, as_floats(columns), scores, 0, len(self))
        return scores

    def predictions(self, columns: Floats) -> Floats:
        """Predictions in the form that metrics take, for columns laid out like a Dataset's."""
        return self.members.link.predictions(self.scores(columns), len(self))

    def predictions_on(self, part: str) -> Floats:
        """Like `predictions`, for the "train" or "validation" rows; quick, since it starts from a checkpoint."""
        return self.members.link.predictions(self.run.scores(part, len(self)), len(self))

    def columns_of(self, X: ArrayLike | Dataset) -> Floats:
        features, columns = (X.schema.features, X.columns) if isinstance(X, Dataset) else read_features(X)
        if not isinstance(X, Dataset) and not any(feature.levels or feature.is_named for feature in features):
            # A plain array of numbers is in the training data's own terms, level indices included.
            features = self.schema.features if len(features) == len(self.schema.features) else features
        if features == self.schema.features:
            return columns
        return conform_columns(features, columns, self.schema.features)
