"""What a model declares about itself. Tabs, commands, files and lessons ask this, and know no model by name."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, Self, cast

from engine.data.dataset import Dataset, Task
from engine.data.source import Source
from engine.ensembles.builder import Builder
from engine.metrics import Metric, find_metric
from engine.settings import ITERATIONS, SETTINGS, Number, Setting

# How a round is explained: by the cases' weights, by their pseudo-residuals, or as one more tree in an average or in
# a weighted median.
Method = Literal["reweighting", "gradient", "averaging", "median"]


def setting_field(setting: Setting) -> Any:
    """A field of a model, which takes its default, its checks and its control from the setting."""
    assert SETTINGS.setdefault(setting.name, setting) is setting, f"two settings are named {setting.name}"
    return field(default=setting.default, metadata={"setting": setting})


@dataclass(frozen=True)
class Twin:
    """The scikit-learn estimator that comes closest to a model."""

    estimator: str  # a class of sklearn.ensemble
    arguments: dict[str, object]  # each is written as it prints
    notes: list[str]  # where the two differ
    imports: tuple[str, ...] = ()  # further lines that the arguments need


class Model(ABC):
    """A frozen dataclass whose fields are settings. Fitting never changes it."""

    key: ClassVar[str]  # in files, flags and lessons
    short_name: ClassVar[str] = ""  # what lessons may call it, besides its key
    title: ClassVar[str]
    label: ClassVar[str]  # the title as it stands in mid-sentence
    rival_title: ClassVar[str] = ""  # the name that some settings give it; see `title_on`
    colours: ClassVar[dict[str, str]]  # in the "light" and "dark" themes
    tasks: ClassVar[tuple[Task, ...]] = ("classification", "regression")
    side_task: ClassVar[Task | None] = None  # one that it was only adapted to, so no tab opens on it there
    member_name: ClassVar[str]  # "round" or "tree"
    size_field: ClassVar[str]  # the field that counts its members
    method: ClassVar[Method | None] = None
    is_boosted: ClassVar[bool] = False  # more members can overfit, so it has a best round
    has_out_of_bag: ClassVar[bool] = False
    records: ClassVar[tuple[str, ...]] = ()  # numbers for each member that are reported beside the curves
    tuning_reach: ClassVar[int] = 1_000  # the members on its tuning maps
    # For fields that it shares with other models, the settings that give it values of its own unless they are None.
    unlinked_settings: ClassVar[dict[str, Setting]] = {}
    textbook_values: ClassVar[dict[str, Any]] = {}  # of its fields, one click away where it can be unlinked
    field_settings: ClassVar[dict[str, Setting]]  # filled in from the fields
    round_setting: ClassVar[Setting | None] = None  # of a booster in MODELS: the round that was picked
    seed: int

    def __init_subclass__(cls) -> None:
        declared = {name: getattr(value, "metadata", {}).get("setting") for name, value in vars(cls).items()}
        inherited = getattr(cls, "field_settings", {})
        cls.field_settings = inherited | {name: setting for name, setting in declared.items() if setting}
        cls.round_setting = None  # never its parent's

    @classmethod
    def declare_round_setting(cls) -> None:
        name, title = f"{cls.key}_round", f"{cls.title}'s round"
        text = f"Use {cls.label} as it stands at this round. It overrules Stop early."
        cls.round_setting = SETTINGS[name] = Number(
            name, title, text, ITERATIONS.low, ITERATIONS.high, none_means="not picked", follows_data=False
        )

    def __post_init__(self) -> None:
        for name, setting in self.field_settings.items():
            setting.check(value := getattr(self, name))
            if isinstance(setting, Number) and value is not None:
                # Kernels are compiled for Python's own int and float.
                object.__setattr__(self, name, int(value) if setting.whole else float(value))

    @abstractmethod
    def builder(self, train: Dataset) -> Builder:
        """What grows its members."""

    @abstractmethod
    def details(self, train: Dataset) -> list[str]:
        """The settings that matter, each in a few words."""

    def title_on(self, feature_count: int) -> str:
        """What it is called on data with so many features. Its settings can make it a method of another name."""
        return self.title

    def label_on(self, feature_count: int) -> str:
        title = self.title_on(feature_count)
        return self.label if title == self.title else title.lower()

    def rival_on(self, feature_count: int) -> Self | None:
        """The same model under its other name, if it has one. The two can be raced."""
        return None

    def check_target(self, cases: Dataset) -> None:  # noqa: B027 (most models take any outcome)
        """Raises InputError if it cannot take some outcome."""

    def metric_on(self, train: Dataset, name: str | None) -> Metric:
        """The metric that a name stands for in its fits."""
        return find_metric(name, train.task)

    def for_quantile(self, level: float) -> Self | None:
        """The same model, aimed at a quantile, if it can be."""
        return None

    def scikit_learn_twin(self, train: Dataset) -> Twin | None:
        return None

    def automatic_values(self, train: Dataset) -> Mapping[str, Any]:
        """What its fields come to on this data, for those that can be left to the data."""
        return {}

    def tuning_values(self, train: Dataset) -> Mapping[str, tuple[Any, ...]]:
        """The fields that are worth tuning, each with the values on its map."""
        return {}

    def search_values(self, train: Dataset) -> Mapping[str, tuple[Any, ...]]:
        """What a search for good settings steps through, the field that matters most first."""
        return {}

    @classmethod
    def unused_fields(cls, source: Source) -> Mapping[str, str]:
        """The fields that have no effect on this data, each with the reason."""
        return {}

    @classmethod
    def method_for(cls, task: Task) -> Method | None:
        return cls.method

    @classmethod
    def why_unsuitable(cls, task: Task) -> str:
        """Empty if it suits the task."""
        needs, has = ("classes", "is a number") if task == "regression" else ("a number", "has classes")
        return "" if task in cls.tasks else f"{cls.title} needs {needs}, and this target {has}."

    @classmethod
    def size_setting(cls) -> Setting:
        return cls.field_settings[cls.size_field]

    @classmethod
    def unlinked_changes(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """The settings that give its fields these values. Where it has one of its own, the shared one stays."""
        settings = cls.field_settings | cls.unlinked_settings
        return {settings[name].name: value for name, value in values.items()}

    @property
    def member_count(self) -> int:
        return int(getattr(self, self.size_field))

    def changed(self, **values: Any) -> Self:
        return cast(Self, replace(cast(Any, self), **values))

    def with_count(self, count: int) -> Self:
        return self.changed(**{self.size_field: count})

    def describe(self, train: Dataset) -> str:
        return ", ".join(self.details(train))
