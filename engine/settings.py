"""Every setting, declared once. Its control, flag, validation and saved form all derive from the declaration."""

import math
import re
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from numbers import Real
from typing import Any

from engine.common.errors import InputError

NO_LIMIT, LINKED = "no limit", "linked"
DATA, BOOSTING, FOREST = "Data", "Boosting", "Random forest"
_AS_DEFAULT = object()
_GROUPED_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,\s'’])\d{3}(\1\d{3})*")


@dataclass(frozen=True, eq=False)
class Setting:
    name: str
    label: str
    help: str
    _: KW_ONLY
    default: Any = None
    # Its default on a table, from the number of features. Tables are there to be predicted, not to be overfitted.
    on_tables: Callable[[int], Any] | None = None
    none_means: str = ""  # what None stands for; if empty, None is not allowed
    section: str = ""  # the heading that its control stands under; if empty, the panel has none for it
    is_folded: bool = True  # its control waits under "More"
    short_label: str = ""  # under that heading
    follows_data: bool = True  # False if a value means nothing on other data, which then gets the default
    before_it_existed: Any = _AS_DEFAULT  # how the program behaved then, if the default differs

    @property
    def value_in_older_files(self) -> Any:
        return self.default if self.before_it_existed is _AS_DEFAULT else self.before_it_existed

    @property
    def brief_label(self) -> str:
        """In a list of one model's values."""
        return (self.short_label or self.label).lower()

    def check(self, value: object) -> None:
        raise NotImplementedError

    def parse(self, text: str) -> Any:
        """The value that someone typed."""
        raise NotImplementedError

    def show(self, value: Any) -> str:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Number(Setting):
    low: float
    high: float
    whole: bool = True
    logarithmic: bool = False
    percent: bool = False
    symbol: str = ""
    slider_high: float | None = None  # where the slider ends, if higher values have to be typed
    counts_features: bool = False  # so it can be at most the data's number of features

    @property
    def brief_label(self) -> str:
        return self.symbol or super().brief_label

    def check(self, value: object) -> None:
        if value is None and self.none_means:
            return
        if isinstance(value, (int, float, Real)) and not isinstance(value, bool):
            number = float(value) if abs(value) < 1e300 else math.inf  # type: ignore[operator]
            if self.low <= number <= self.high and (not self.whole or number.is_integer()):
                return
        kind = "a whole number" if self.whole else "a number"
        low, high = (f"{end:,.12g}" for end in (self.low, self.high))
        raise InputError(f"{self.label} must be {kind} from {low} to {high}, not {value!r}.")

    def parse(self, text: str) -> float | None:
        """In a whole number, 1,000 and 1.000 are a thousand. Anywhere else, a comma is a decimal comma."""
        typed = text.strip().lower()
        if self.none_means and typed in (self.none_means, "none"):
            return None
        is_grouped = self.whole and _GROUPED_THOUSANDS.fullmatch(typed)
        plain = re.sub(r"\D", "", typed) if is_grouped else typed.replace(",", ".")
        try:
            number = float(plain.removesuffix("%")) / (100 if self.percent and plain.endswith("%") else 1)
        except ValueError:
            self.check(text)
            raise
        if self.whole and re.search(r"\.(00|\d{4,})$", plain):  # as likely a slip in 1.000 as the number 1
            self.check(text)
        value = int(number) if self.whole and number.is_integer() else number
        self.check(value)
        return value

    def show(self, value: float | None) -> str:
        if value is None:
            return self.none_means
        if self.percent:
            return f"{value * 100:.3g}%"
        return f"{value:,.0f}" if self.whole else f"{value:.4g}"


@dataclass(frozen=True, eq=False)
class Redraw(Number):
    """A count of fresh random draws. Its control is a button that adds one."""

    low: float = 0
    high: float = 10**6
    _: KW_ONLY
    default: Any = 0
    button: str
    button_help: str


@dataclass(frozen=True, eq=False)
class Switch(Setting):
    def check(self, value: object) -> None:
        if not isinstance(value, bool):
            raise InputError(f"{self.label} must be true or false, not {value!r}.")

    def parse(self, text: str) -> bool:
        value = {"true": True, "on": True, "false": False, "off": False}.get(text.strip().lower(), text)
        self.check(value)
        return bool(value)

    def show(self, value: bool) -> str:
        return "on" if value else "off"


@dataclass(frozen=True, eq=False)
class Choice(Setting):
    options: dict[str, str]  # value: how it is shown
    # For a value that suits only some data, the numbers of classes that it takes. A numeric target has 0.
    class_counts: dict[str, range] = field(default_factory=dict)

    def check(self, value: object) -> None:
        if not (self.none_means if value is None else isinstance(value, str) and value in self.options):
            raise InputError(f"{self.label} must be one of {', '.join(self.options)}, not {value!r}.")

    def parse(self, text: str) -> str:
        self.check(text)
        return text

    def show(self, value: str | None) -> str:
        return self.none_means if value is None else self.options[value]

    def options_for(self, class_count: int) -> dict[str, str]:
        return {
            value: label
            for value, label in self.options.items()
            if class_count in self.class_counts.get(value, [class_count])
        }


TRAIN_SIZE = Number(
    "train_size",
    "Training cases",
    "How many cases the models learn from.",
    10,
    20_000,
    logarithmic=True,
    default=300,
    section=DATA,
    is_folded=False,
)
NOISE = Number(
    "noise",
    "Noise",
    "The share of labels that are flipped, or how far numbers scatter round the truth.",
    0,
    0.5,
    whole=False,
    percent=True,
    default=0.1,
    section=DATA,
    is_folded=False,
)
VALIDATION_SIZE = Number(
    "validation_size",
    "Validation cases",
    "How many fresh cases the models are scored on.",
    10,
    20_000,
    logarithmic=True,
    default=2_000,
    section=DATA,
)
OUTLIERS = Number(
    "outliers",
    "Outliers",
    "The share of training cases that get a wildly wrong outcome. Validation cases stay clean.",
    0,
    0.2,
    whole=False,
    percent=True,
    default=0.0,
    section=DATA,
)
SEED = Number(
    "seed",
    "Seed",
    "Decides every random choice of samples and models. A table's test rows stay fixed.",
    0,
    2**32 - 1,
    default=0,
)
TRAIN_DRAW = Redraw(
    "train_draw",
    "Training draw",
    "Another number gives another training sample.",
    section=DATA,
    is_folded=False,
    button="New sample",
    button_help="Draw other training cases. A table's rows are split again, but its test rows stay the same.",
)
VALIDATION_DRAW = Redraw(
    "validation_draw",
    "Validation draw",
    "Another number gives another validation sample.",
    section=DATA,
    button="New validation sample",
    button_help="Draw other validation cases, and keep the models.",
)
MISS_COST = Number(
    "miss_cost",
    "Cost of a miss",
    "What it costs to give a case of the positive class the other class. The threshold follows from both costs.",
    0.001,
    10**9,
    whole=False,
    logarithmic=True,
    slider_high=1_000,
    default=1.0,
    section=DATA,
)
FALSE_ALARM_COST = replace(
    MISS_COST,
    name="false_alarm_cost",
    label="Cost of a false alarm",
    help="What it costs to give the positive class to a case of the other. The threshold follows from both costs.",
)

LEARNING_RATE = Number(
    "learning_rate",
    "Learning rate",
    "The share of each round's step that a booster takes.",
    0.001,
    1,
    whole=False,
    logarithmic=True,
    symbol="ν",
    default=0.1,
    section=BOOSTING,
    is_folded=False,
)
ITERATIONS = Number(
    "iterations",
    "Iterations",
    "How many rounds each booster runs: one iteration is one round.",
    1,
    10_000,
    logarithmic=True,
    symbol="M",
    default=300,
    section=BOOSTING,
    is_folded=False,
)
STOP_EARLY = Switch(
    "stop_early",
    "Stop early",
    "Use each booster as it stands at the round that cross-validates best on the training cases.",
    default=False,
    on_tables=lambda features: True,
    section=BOOSTING,
    is_folded=False,
)
DEPTH = Number(
    "depth",
    "Boosting tree depth",
    "Levels of splits in a boosted tree; 1 is a stump.",
    1,
    10,
    short_label="Tree depth",
    default=3,
    on_tables=lambda features: 4,
    section=BOOSTING,
    is_folded=False,
)
LOSS = Choice(
    "loss",
    "Loss",
    "What gradient boosting tries to make small.",
    {},  # each loss adds itself
    none_means="squared or logistic; Poisson for a count",
    section=BOOSTING,
)
HUBER_DELTA = Number(
    "huber_delta",
    "Huber's δ",
    "Beyond a residual of this size Huber loss is straight. Auto is each round's 0.9 quantile of their sizes.",
    0.001,
    10**9,
    whole=False,
    logarithmic=True,
    slider_high=10_000,
    none_means="auto",
    section=BOOSTING,
)
TWEEDIE_POWER = Number(
    "tweedie_power",
    "Tweedie power",
    "The variance grows as this power of the mean. 1 is Poisson loss, and 2 is gamma loss, which takes no zeros.",
    1,
    2,
    whole=False,
    slider_high=1.99,
    default=1.5,
    section=BOOSTING,
)
QUANTILE = Number(
    "quantile",
    "Quantile level",
    "The share of outcomes that should lie at or below the prediction.",
    0.005,
    0.995,
    whole=False,
    default=0.9,
    section=BOOSTING,
)
SUBSAMPLE = Number(
    "subsample",
    "Subsample",
    "The share of training cases that each round of gradient boosting sees.",
    0.05,
    1,
    whole=False,
    percent=True,
    default=1.0,
    on_tables=lambda features: 0.7,
    section=BOOSTING,
)
MIN_LEAF = Number(
    "min_leaf",
    "Boosting minimum leaf",
    "The fewest training cases in a leaf of a boosted tree.",
    1,
    1_000,
    short_label="Minimum leaf",
    logarithmic=True,
    default=1,
    section=BOOSTING,
)
START = Choice(
    "start",
    "Start from",
    "What gradient boosting predicts before its first round.",
    {"best": "best constant", "zero": "zero"},
    default="best",
    section=BOOSTING,
)
SPLITS = Choice(
    "splits",
    "Splits",
    "Friedman's splits follow the loss's slope. Newton's, as in XGBoost, also use its curvature and a penalty λ.",
    {"gradient": "gradient", "newton": "Newton"},
    default="gradient",
    on_tables=lambda features: "newton",
    section=BOOSTING,
)
L2 = Number(
    "l2",
    "L2 penalty",
    "With Newton splits, it shrinks the steps of small leaves, and stops splits that gain little.",
    0,
    1_000,
    whole=False,
    logarithmic=True,
    symbol="λ",
    default=1.0,
    on_tables=lambda features: 3.0,
    section=BOOSTING,
)
BOOSTING_FEATURES = Number(
    "boosting_features",
    "Boosting features per split",
    "How many randomly drawn features a split of gradient boosting may choose from.",
    1,
    100_000,
    logarithmic=True,
    counts_features=True,
    none_means="all",
    on_tables=lambda features: -(-features // 3) if features > 3 else None,
    short_label="Features per split",
    section=BOOSTING,
)
LEARNER = Choice(
    "learner",
    "AdaBoost learner",
    "Trees fitted to the weighted cases, or stumps drawn at random, which can be worse than chance.",
    {"tree": "fitted trees", "random_stump": "random stumps"},
    short_label="AdaBoost uses",
    default="tree",
    section=BOOSTING,
)
ADABOOST_RATE = replace(
    LEARNING_RATE,
    name="adaboost_rate",
    label="AdaBoost learning rate",
    help="AdaBoost's own learning rate, in place of the shared one.",
    default=None,
    none_means=LINKED,
    is_folded=True,
    short_label="AdaBoost's rate",
)
ADABOOST_DEPTH = replace(
    DEPTH,
    name="adaboost_depth",
    label="AdaBoost tree depth",
    help="AdaBoost's own tree depth, in place of the shared one.",
    default=None,
    on_tables=None,
    none_means=LINKED,
    is_folded=True,
    short_label="AdaBoost's depth",
)

FOREST_SIZE = Number(
    "forest_size",
    "Forest size",
    "How many trees the forest averages.",
    1,
    2_000,
    logarithmic=True,
    symbol="B",
    default=200,
    section=FOREST,
    is_folded=False,
)
FOREST_DEPTH = Number(
    "forest_depth",
    "Forest tree depth",
    "Levels of splits in a forest tree.",
    1,
    1_000,
    none_means=NO_LIMIT,
    short_label="Tree depth",
    slider_high=20,
    section=FOREST,
    is_folded=False,
)
FEATURES_PER_SPLIT = Number(
    "features_per_split",
    "Features per split",
    "How many randomly drawn features a forest split may choose from. All of them is bagging.",
    1,
    100_000,
    logarithmic=True,
    none_means="auto",
    counts_features=True,
    section=FOREST,
)
FOREST_MIN_LEAF = Number(
    "forest_min_leaf",
    "Forest minimum leaf",
    "The fewest training cases in a leaf of a forest tree. Auto is 1, or more for rates or to save memory.",
    1,
    1_000,
    short_label="Minimum leaf",
    logarithmic=True,
    none_means="auto",
    section=FOREST,
)
VOTING = Choice(
    "voting",
    "Combine",
    "Whether the forest averages its trees' class probabilities or counts their votes.",
    {"probabilities": "probabilities", "votes": "votes"},
    default="probabilities",
    section=FOREST,
)
MODEL_DRAW = Redraw(
    "model_draw",
    "Model draw",
    "Another number gives the models other bootstraps and subsamples.",
    section=FOREST,
    button="New random draws",
    button_help="Give the models other bootstraps and subsamples, on the same data.",
)

# The single tree's have no section: their controls are on the Tree tab.
TREE_DEPTH = replace(
    FOREST_DEPTH,
    name="tree_depth",
    label="Single tree depth",
    help="Levels of splits in the single tree.",
    section="",
    is_folded=True,
)
TREE_MIN_LEAF = replace(
    FOREST_MIN_LEAF,
    name="tree_min_leaf",
    label="Single tree minimum leaf",
    help="The fewest training cases in a leaf of the single tree. Auto is 1, or more on a large table.",
    section="",
)
TREE_CRITERION = Choice(
    "tree_criterion",
    "Criterion",
    "How the single tree measures a node's impurity.",
    {"gini": "Gini", "entropy": "entropy", "squared_error": "squared error"},
    {"gini": range(1, 2**31), "entropy": range(1, 2**31), "squared_error": range(1)},
    none_means="Gini or squared error",
)
TREE_SPLITS = Number(
    "tree_splits",
    "Splits made",
    "The single tree stops after this many splits, the best first.",
    0,
    10**7,
    none_means=NO_LIMIT,
    follows_data=False,
)
TREE_ALPHA = Number(
    "tree_alpha",
    "Cost of a leaf",
    "Pruning cuts each link of the single tree that lowers its impurity by at most this much for each leaf.",
    0,
    1e100,
    whole=False,
    logarithmic=True,
    symbol="α",
    default=0.0,
    follows_data=False,
)
TREE_LEAVES = Number(
    "tree_leaves",
    "Leaves after pruning",
    "Pruning cuts the single tree's weakest links until at most this many leaves are left.",
    1,
    10**7,
    none_means=NO_LIMIT,
    follows_data=False,
)
TREE_SMOOTHING = Switch(
    "tree_smoothing",
    "Smooth leaves",
    "Each leaf of the single tree holds one extra case of the training shares, so that no class is ruled out.",
    default=False,
)

# An experiment's settings, in the order of their controls. A model adds any further ones that it uses.
SETTINGS: dict[str, Setting] = {
    setting.name: setting for setting in list(globals().values()) if isinstance(setting, Setting)
}
