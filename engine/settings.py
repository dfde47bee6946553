"""Every setting, described once. Controls, command-line flags and validation derive from these."""

import math
import re
from dataclasses import dataclass, field
from numbers import Real

from engine.common.errors import InputError


@dataclass(frozen=True)
class Number:
    name: str
    label: str
    help: str
    low: float
    high: float
    whole: bool = True
    logarithmic: bool = False
    percent: bool = False
    symbol: str = ""
    none_means: str = ""  # what None stands for; if empty, None is not allowed
    short_label: str = ""  # under the heading of its model
    slider_high: float | None = None  # where the slider ends, if higher values have to be typed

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
        """The value that someone typed, as `show` would write it or as a plain number."""
        typed = text.strip().lower()
        if self.none_means and typed in (self.none_means, "none"):
            return None
        # A comma groups thousands in a whole number, and is a decimal comma in any other.
        plain = re.sub(r",(?=\d{3}\b)", "", typed) if self.whole else typed.replace(",", ".")
        try:
            number = float(plain.removesuffix("%")) / (100 if self.percent and plain.endswith("%") else 1)
        except ValueError:
            self.check(text)
            raise
        value = int(number) if self.whole and number.is_integer() else number
        self.check(value)
        return value

    def show(self, value: float | None) -> str:
        if value is None:
            return self.none_means
        if self.percent:
            return f"{value * 100:.3g}%"
        return f"{value:,.0f}" if self.whole else f"{value:.4g}"


@dataclass(frozen=True)
class Choice:
    name: str
    label: str
    help: str
    options: dict[str, str] = field(hash=False)  # value: how it is shown
    none_means: str = ""
    short_label: str = ""

    def check(self, value: object) -> None:
        if not (self.none_means if value is None else isinstance(value, str) and value in self.options):
            raise InputError(f"{self.label} must be one of {', '.join(self.options)}, not {value!r}.")

    def parse(self, text: str) -> str:
        self.check(text)
        return text

    def show(self, value: str | None) -> str:
        return self.none_means if value is None else self.options[value]


Setting = Number | Choice
NO_LIMIT = "no limit"

TRAIN_SIZE = Number(
    "train_size", "Training cases", "How many cases the models learn from.", 10, 20_000, logarithmic=True
)
VALIDATION_SIZE = Number(
    "validation_size",
    "Validation cases",
    "How many fresh cases the models are scored on.",
    10,
    20_000,
    logarithmic=True,
)
NOISE = Number(
    "noise",
    "Noise",
    "The share of labels that are flipped, or how far numbers scatter round the truth.",
    0,
    0.5,
    whole=False,
    percent=True,
)
OUTLIERS = Number(
    "outliers",
    "Outliers",
    "The share of training cases that get a wildly wrong outcome. Validation cases stay clean.",
    0,
    0.2,
    whole=False,
    percent=True,
)
SEED = Number("seed", "Seed", "Decides every random choice: samples, splits and models.", 0, 2**32 - 1)
TRAIN_DRAW = Number("train_draw", "Training draw", "Another number gives another training sample.", 0, 10**6)
VALIDATION_DRAW = Number(
    "validation_draw", "Validation draw", "Another number gives another validation sample.", 0, 10**6
)
MODEL_DRAW = Number(
    "model_draw", "Model draw", "Another number gives the models other bootstraps and subsamples.", 0, 10**6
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
)
ITERATIONS = Number(
    "iterations", "Iterations", "How many rounds each booster runs.", 1, 10_000, logarithmic=True, symbol="M"
)
DEPTH = Number(
    "depth",
    "Boosting tree depth",
    "Levels of splits in a boosted tree; 1 is a stump.",
    1,
    10,
    short_label="Tree depth",
)
SUBSAMPLE = Number(
    "subsample",
    "Subsample",
    "The share of training cases that each round of gradient boosting sees.",
    0.05,
    1,
    whole=False,
    percent=True,
)
MIN_LEAF = Number(
    "min_leaf",
    "Boosting minimum leaf",
    "The fewest training cases in a leaf of a boosted tree.",
    1,
    1_000,
    short_label="Minimum leaf",
    logarithmic=True,
)
LEARNER = Choice(
    "learner",
    "AdaBoost learner",
    "Trees fitted to the weighted cases, or stumps drawn at random, which can be worse than chance.",
    {"tree": "fitted trees", "random_stump": "random stumps"},
    short_label="AdaBoost uses",
)
START = Choice(
    "start",
    "Start from",
    "What gradient boosting predicts before its first round.",
    {"best": "best constant", "zero": "zero"},
)

FOREST_SIZE = Number(
    "forest_size",
    "Forest size",
    "How many trees the forest averages.",
    1,
    2_000,
    logarithmic=True,
    symbol="B",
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
)
FEATURES_PER_SPLIT = Number(
    "features_per_split",
    "Features per split",
    "How many randomly drawn features a forest split may choose from. All of them is bagging.",
    1,
    100_000,
    logarithmic=True,
    none_means="auto",
)
FOREST_MIN_LEAF = Number(
    "forest_min_leaf",
    "Forest minimum leaf",
    "The fewest training cases in a leaf of a forest tree. Auto is 1, or more if memory demands it.",
    1,
    1_000,
    short_label="Minimum leaf",
    logarithmic=True,
    none_means="auto",
)
VOTING = Choice(
    "voting",
    "Combine",
    "Whether the forest averages its trees' class probabilities or counts their votes.",
    {"probabilities": "probabilities", "votes": "votes"},
)
