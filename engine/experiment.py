"""Everything that decides the numbers on screen, as one frozen value."""

from collections.abc import Mapping
from dataclasses import FrozenInstanceError, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from engine.data.by_hand import PENCIL_SETTINGS, example_name
from engine.data.costs import EQUAL_COSTS, Costs
from engine.data.editing import table_behind, unedited
from engine.data.simulated import Simulated
from engine.data.source import Sampling, Source, Split
from engine.ensembles import MODELS
from engine.ensembles.decision_tree import DecisionTree
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.loss import LOSSES, Loss, find_loss
from engine.metrics import Metric, find_metric
from engine.settings import FALSE_ALARM_COST, LOSS, MISS_COST, SETTINGS, Choice, Number, Setting

_FIRST_DATA = Simulated("moons")
COSTS = MISS_COST.name, FALSE_ALARM_COST.name
SCORING = "metric", *COSTS


class Experiment:
    """A source of data, and an attribute for each of SETTINGS."""

    source: Source
    # For each model whose settings were picked by their validation score, among how many.
    picks: Mapping[str, int]

    def __init__(
        self, source: Source = _FIRST_DATA, *, picks: Mapping[str, int] | None = None, **settings: Any
    ) -> None:
        vars(self)["picks"] = dict(picks or {})
        if unknown := settings.keys() - SETTINGS.keys():
            raise TypeError(f"An experiment has no setting {min(unknown)!r}.")
        values = {name: settings.get(name, default_on(setting, source)) for name, setting in SETTINGS.items()}
        for name, value in values.items():
            SETTINGS[name].check(value)
        vars(self).update(values, source=source, _identity=(source, *values.values()))
        # These lookups refuse a choice that does not suit the data.
        _ = self.chosen_loss, self.chosen_metric, self.tree.criterion_for(source.task)

    if TYPE_CHECKING:

        def __getattr__(self, setting: str) -> Any: ...

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"An experiment never changes; use changed({name}=…).")

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Experiment) and self._identity == other._identity and self.picks == other.picks
        )

    def __hash__(self) -> int:
        return hash(self._identity)

    def __repr__(self) -> str:
        defaults = Experiment(self.source).settings
        changed = (f"{name}={value!r}" for name, value in self.settings.items() if value != defaults[name])
        return f"Experiment({', '.join([repr(self.source.title), *changed])})"

    @property
    def settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SETTINGS}

    @cached_property
    def costs(self) -> Costs:
        return Costs(self.miss_cost, self.false_alarm_cost) if self.source.class_count == 2 else EQUAL_COSTS

    @cached_property
    def chosen_metric(self) -> Metric:
        # Only a table's classes count, before any edit: the metric must not change under a hand that is drawing.
        sizes = table.class_sizes if (table := table_behind(self.source)) else ()
        name = self.metric or self.chosen_loss.default_metric or usual_loss_on(self.source)
        metric = find_metric(name, self.source.task, sizes, self.costs).following(self)
        if metric.needs_two_classes:
            metric.require_two(self.source.class_count)
        return metric

    @property
    def scoring(self) -> dict[str, Any]:
        """The settings that decide how fits are scored, and change no fit."""
        return {name: getattr(self, name) for name in SCORING}

    @cached_property
    def chosen_loss(self) -> Loss:
        # Data with a single class is refused later, in words about the data.
        class_count = max(2, self.source.class_count) if self.source.task == "classification" else 0
        return find_loss(self.loss or usual_loss_on(self.source), class_count)

    @cached_property
    def sampling(self) -> Sampling:
        return Sampling(*(getattr(self, field.name) for field in fields(Sampling)))

    @cached_property
    def effective_sampling(self) -> Sampling:
        """Equal for experiments that get the same cases from one source."""
        return replace(self.sampling, **dict.fromkeys(self.source.unused_settings, 0))

    @cached_property
    def longest(self) -> int:
        """The length of the timeline."""
        return max(model.member_count for model in self.models.values())

    @cached_property
    def models(self) -> dict[str, Ensemble]:
        """The models that suit the data, by key."""
        return {key: self._build(kind) for key, kind in MODELS.items() if self.source.task in kind.tasks}

    @cached_property
    def models_stopping_early(self) -> dict[str, Ensemble]:
        boosters = {key: model for key, model in self.models.items() if model.is_boosted and self.stop_early}
        return {key: model for key, model in boosters.items() if not self.picked_round(key)}

    @cached_property
    def tree(self) -> DecisionTree:
        """The tree that the Tree tab grows and prunes."""
        settings = DecisionTree.field_settings
        return DecisionTree(**{name: getattr(self, setting.name) for name, setting in settings.items()})

    @property
    def pinnable_models(self) -> dict[str, Ensemble]:
        return {**self.models, DecisionTree.key: self.tree}

    @cached_property
    def single_tree(self) -> DecisionTree:
        """The baseline tree. It shares the forest's limits on depth and leaf size."""
        return DecisionTree(self.forest_depth, self.forest_min_leaf, smoothing=True)

    @property
    def models_and_baseline(self) -> dict[str, Ensemble]:
        return {**self.models, DecisionTree.key: self.single_tree}

    @property
    def unused_settings(self) -> dict[str, str]:
        """The settings that have no effect on this data, each with the reason."""
        reasons: dict[str, list[str]] = {}
        for kind in MODELS.values():
            unsuitable, unused = kind.why_unsuitable(self.source.task), kind.unused_fields(self.source)
            for name, setting in [*kind.field_settings.items(), *kind.unlinked_settings.items()]:
                reasons.setdefault(setting.name, []).append(unsuitable or unused.get(name, ""))
        if self.source.class_count != 2:
            reasons |= {name: ["Costs need two classes."] for name in COSTS}
        if self.splits != "newton":
            reasons["l2"] = ["Only Newton splits have a penalty."]
        if self.source.feature_count == 1:
            reasons["boosting_features"] = ["There is only one feature."]
        if self.learner != "tree" and self.source.task == "classification":
            reasons["adaboost_depth"] = ["Random stumps always have one split."]
        for loss in LOSSES.values():
            if loss.setting and loss.setting not in (self.chosen_loss.setting, self.chosen_metric.setting):
                parameter = loss.setting.label.split()[-1]
                reasons[loss.setting.name] = [f"Only {loss.label} loss has a {parameter}."]
        return {**self.source.unused_settings, **{name: why[0] for name, why in reasons.items() if all(why)}}

    def values_in_effect(self, split: Split | None) -> dict[str, Any]:
        """What the data makes of the settings that can be left to it. Some are only known from its split."""
        values: dict[str, Any] = {"loss": self.chosen_loss.name, "metric": self.chosen_metric.name}
        if split is not None:
            values |= {"train_size": len(split.train), "validation_size": len(split.validation)}
        for model in self.models.values():
            automatic = model.automatic_values(split.train) if split is not None and len(split.train) else {}
            values |= {model.field_settings[name].name: value for name, value in automatic.items()}
        return values

    def changed(self, **values: Any) -> Self:
        """A picked round belongs to one fit, so it lapses when that changes."""
        arguments: dict[str, Any] = {"source": self.source, **self.settings, **values}
        after = type(self)(**arguments)
        if lapsed := {
            model.round_setting.name: None
            for key, model in self.models.items()
            if model.round_setting and model.round_setting.name not in values
            if self.picked_round(key) and self._makings_of(key) != after._makings_of(key)
        }:
            return self.changed(**values, **lapsed)
        return self._passing_picks_to(after)

    def picked(self, key: str, among: int, **values: Any) -> Self:
        """Like `changed`, for settings that were picked among so many by one model's validation score."""
        after = self.changed(**values)
        picks = {**after.picks, key: among} if among > after.picked_among(key) else after.picks
        return type(self)(after.source, picks=picks, **after.settings)

    def picked_among(self, key: str) -> int:
        return self.picks.get(key, 1)

    def picked_round(self, key: str) -> int | None:
        setting = self.models[key].round_setting if key in self.models else None
        return getattr(self, setting.name) if setting else None

    def with_source(self, source: Source) -> Self:
        """The same settings on other data. Those that do not suit it, or were untouched, take that data's defaults.

        A worked example brings its own settings, and takes them away again if they are untouched.
        """
        kept = {
            name: value
            for name, value in self.settings.items()
            if value != default_on(SETTINGS[name], self.source) and _suits(SETTINGS[name], value, source)
        }
        kept |= self._costs_on(source)
        if self.features_per_split:  # bagging stays bagging, and a forest a forest
            count, was_all = source.feature_count, self.features_per_split >= self.source.feature_count
            fewer = self.features_per_split if self.features_per_split < count else None
            kept["features_per_split"] = count if was_all else fewer
        moved = self._passing_picks_to(type(self)(source, **kept))
        before, after = example_name(self.source), example_name(source)
        if after and after != before:
            return moved.changed(**PENCIL_SETTINGS)
        if before and not after and self == self.changed(**PENCIL_SETTINGS):
            return moved.changed(**{name: default_on(SETTINGS[name], source) for name in PENCIL_SETTINGS})
        return moved

    def setting_for(self, key: str, field: str) -> Setting:
        """The setting that now decides a field of a model."""
        shared, unlinked = MODELS[key].field_settings[field], MODELS[key].unlinked_settings.get(field)
        return unlinked if unlinked and getattr(self, unlinked.name) is not None else shared

    def _costs_on(self, source: Source) -> dict[str, float]:
        """Each cost stays with its mistake if the other class becomes the positive one, and goes with its target."""
        (target, classes), (other_target, other_classes) = map(_classes_of, (self.source, source))
        costs = (self.miss_cost, self.false_alarm_cost)[:: 1 if classes == other_classes else -1]
        is_same = (target, set(classes)) == (other_target, set(other_classes))
        return dict(zip(COSTS, costs if is_same else (1.0, 1.0), strict=True))

    def _makings_of(self, key: str) -> tuple[object, ...]:
        training = replace(self.effective_sampling, validation_size=0, validation_draw=0)
        return self.models.get(key), self.stop_early, self.source, training

    def _passing_picks_to(self, after: Self) -> Self:
        """A pick flatters one model on one set of validation cases, so it lapses when either changes."""
        if not self.picks or self._validation_cases != after._validation_cases:
            return after
        picks = {
            key: among
            for key, among in self.picks.items()
            if key in self.models
            and self.models[key] == after.models.get(key)
            # Giving up a picked round ends the pick, unless that was the last round, as after a click on a map.
            and (after.picked_round(key) or self.picked_round(key) in (None, self.models[key].member_count))
        }
        return type(self)(after.source, picks=picks, **after.settings)

    @property
    def _validation_cases(self) -> tuple[object, ...]:
        """All that decides them. Other columns or other training points leave them the same cases."""
        if table := table_behind(self.source):
            return table.table, table.rule, table.weighting, table.validation, table.draws(self.sampling)
        return unedited(self.source), self.seed, self.validation_draw, self.validation_size, self.noise

    def _build(self, kind: type[Ensemble]) -> Ensemble:
        settings = self.settings | {LOSS.name: self.loss or usual_loss_on(self.source)}
        values = {name: settings[self.setting_for(kind.key, name).name] for name in kind.field_settings}
        return kind(**values | {"seed": (self.seed + 0x9E3779B1 * self.model_draw) % 2**32})


def default_on(setting: Setting, source: Source) -> Any:
    on_tables = setting.on_tables
    return on_tables(source.feature_count) if on_tables and source.is_table else setting.default


def _classes_of(source: Source) -> tuple[str, tuple[str, ...]]:
    """A table's target and its classes. Simulated and drawn data are all alike in this."""
    return (table.target, table.class_names) if (table := table_behind(source)) else ("", ())


def usual_loss_on(source: Source) -> str | None:
    """That of a count or a claim cost, before any edit. Its deviance has the same name."""
    return getattr(unedited(source), "usual_loss", None)


def _suits(setting: Setting, value: Any, source: Source) -> bool:
    if isinstance(setting, Choice):
        return value in setting.options_for(source.class_count)
    is_too_many = (
        isinstance(setting, Number) and setting.counts_features and (value or 0) > source.feature_count
    )
    return setting.follows_data and not is_too_many
