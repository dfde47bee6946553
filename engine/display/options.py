"""Every display option, declared once. Views, experiment files, lessons and `--option` all ask here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypeVar

import msgspec

from engine.common.errors import InputError
from engine.common.wording import counted
from engine.ensembles import MODELS
from engine.ensembles.decision_tree import DecisionTree
from engine.metrics import METRICS
from engine.trees.given_splits import GivenSplit

Value = TypeVar("Value")
OPTIONS: dict[str, "Option[Any]"] = {}  # by name; each enters itself


class ValueType(NamedTuple):
    annotation: Any  # as msgspec checks it
    in_words: str


@dataclass(frozen=True, eq=False)
class Option(Generic[Value]):
    """One thing about how an experiment is shown. Its value is plain JSON."""

    name: str
    default: Value
    # Any value of a type; or choices with their labels, which a function gives if more can be registered.
    allowed: ValueType | Mapping[Value, str] | Callable[[], Mapping[Value, str]]
    _: KW_ONLY
    in_lessons: bool = False  # whether a lesson may set it
    names_data: bool = False  # it holds names of the user's columns or classes
    is_work: bool = False  # it is the user's own work, not a way of looking
    is_saved: bool = True

    def __post_init__(self) -> None:
        OPTIONS[self.name] = self

    @property
    def labels(self) -> Mapping[Value, str]:
        """Each choice, with its words on screen."""
        if isinstance(self.allowed, ValueType):
            return {}
        return self.allowed() if callable(self.allowed) else self.allowed

    def check(self, value: object) -> Value:
        """A value that someone wrote, or an InputError that says what was expected."""
        if isinstance(self.allowed, ValueType):
            try:
                checked: Value = msgspec.convert(value, self.allowed.annotation)
            except msgspec.ValidationError:
                raise InputError(f"expected {self.allowed.in_words}.") from None
            return checked
        for choice in self.labels:
            if type(value) is type(choice) and value == choice:
                return choice
        raise InputError(f"expected one of {', '.join(map(repr, self.labels))}.")

    def value_in(self, stored: Mapping[str, Any]) -> Value:
        """The default if it is unset, or holds what it may not, as a file's may."""
        try:
            return self.check(stored[self.name])
        except (KeyError, InputError):
            return self.default


def _models() -> dict[str, str]:
    return {key: kind.title for key, kind in MODELS.items()}


def _counts(wording: str, *counts: int) -> dict[int, str]:
    return {count: wording.format(count) for count in counts}


_FLAG = ValueType(bool, "true or false")
_TEXT = ValueType(str, "some text")
_WHOLE = ValueType(Annotated[int, msgspec.Meta(ge=0, le=2**53)], "a whole number from 0 up")
_SHARE = ValueType(Annotated[float, msgspec.Meta(ge=0, le=1)], "a number from 0 to 1")
_LIST = ValueType(list, "a list")
_TWO_NAMES = ValueType(Annotated[list[str], msgspec.Meta(max_length=2)], "a list of two features' names")
_PLACE = ValueType(
    Annotated[list[Annotated[float, msgspec.Meta(ge=0, le=1)]], msgspec.Meta(max_length=2)],
    "a list of one or two numbers from 0 to 1",
)
_FOCUS = ValueType(
    Annotated[list[Literal[*MODELS]], msgspec.Meta(max_length=2)],  # type: ignore[valid-type]
    f"a list of up to two of {', '.join(map(repr, MODELS))}",
)
_ROWS = ValueType(str | list[list[str | int | float]], "a worked example's name, or a list of rows")

# The window
TAB = Option(
    "tab",
    "compare",
    {
        "tree": "Tree",
        "compare": "Compare",
        "rounds": "Rounds",
        "tuning": "Tuning",
        "bias_variance": "Bias & variance",
        "evidence": "Evidence",
        "data": "Data",
        "lessons": "Lessons",
    },
)
THEME = Option(
    "theme", "system", {"system": "Follow the system", "light": "Light", "dark": "Dark"}, is_saved=False
)
CONTROLS = Option[list[Any] | None]("controls", None, _LIST, is_work=True)  # None shows the usual ones
PLAY_SPEED = Option("play_speed", 100, {25: "¼×", 50: "½×", 100: "1×", 200: "2×", 400: "4×"}, in_lessons=True)
ENLARGED = Option("enlarged", "", _TEXT, in_lessons=True)  # the name of the figure that fills the tab
PRESENT_DETAILS = Option("present_details", False, _FLAG)  # what presenting would leave out
# What a class is to guess first.
HIDE_VALIDATION = Option("hide_validation", False, _FLAG, in_lessons=True)
HIDE_VERDICT = Option("hide_verdict", False, _FLAG, in_lessons=True)
HIDE_TRUTH = Option("hide_truth", False, _FLAG, in_lessons=True)

# Several tabs
LOG_ROUNDS = Option("log_rounds", False, _FLAG, in_lessons=True)
DECISION_BOUNDARY = Option("decision_boundary", False, _FLAG, in_lessons=True)
TRUE_BOUNDARY = Option("true_boundary", False, _FLAG, in_lessons=True)  # over one feature, the true curve
FLIPPED_LABELS = Option("flipped_labels", False, _FLAG, in_lessons=True)  # and planted outliers
VALIDATION_POINTS = Option("validation_points", False, _FLAG, in_lessons=True)
PREDICTION_BAND = Option("prediction_band", False, _FLAG, in_lessons=True)
BAND_PERCENT = Option("band_percent", 80, _counts("{}%", 50, 80, 90, 95), in_lessons=True)
MAP_FEATURES = Option[list[str]]("map_features", [], _TWO_NAMES, in_lessons=True, names_data=True)

# The Compare tab
FOCUS = Option[list[str]]("focus", [], _FOCUS, in_lessons=True)  # the models that have it to themselves
CROSS_VALIDATION_CURVE = Option("cross_validation_curve", False, _FLAG, in_lessons=True)

# Editing points
EDIT_OPEN = Option("edit_open", False, _FLAG)
EDIT_TOOL = Option(
    "edit_tool",
    "add",
    {"add": "Add", "spray": "Spray", "move": "Move", "erase": "Erase", "relabel": "Relabel"},
)
EDIT_CLASS = Option("edit_class", 0, _WHOLE)
EDIT_VALUE = Option("edit_value", 0.8, _SHARE)  # of the way up a map's colour scale

# The Tree tab. Where an option is None or "", the tab decides.
END = "end"
_STEP = ValueType(_WHOLE.annotation | Literal["end"], 'a whole number from 0 up, or "end"')
_LINKS = ValueType(
    _WHOLE.annotation | Literal["end", "best", "one_error"],
    'a whole number from 0 up, "end", "best" or "one_error"',
)
_PATH = ValueType(Annotated[str, msgspec.Meta(pattern=r"\A[LR]*\Z")], 'the turns from the root, such as "LR"')
_NUMBER = ValueType(Annotated[float, msgspec.Meta(ge=-1e308, le=1e308)], "a number")
_SPLITS = ValueType(list[GivenSplit], "a list of splits, each [path, feature, threshold or list of levels]")
TREE_PAGE = Option(
    "tree_page",
    "",
    {"grow": "Grow", "split": "Choose a split", "prune": "Prune", "samples": "Other samples"},
    in_lessons=True,
)
TREE_STEP = Option[int | str | None]("tree_step", None, _STEP, in_lessons=True)  # splits made
TREE_LINKS = Option[int | str | None]("tree_links", None, _LINKS, in_lessons=True)  # links cut
TREE_NODE = Option[str | None]("tree_node", None, _PATH, in_lessons=True)
TREE_FEATURE = Option("tree_feature", "", _TEXT, in_lessons=True, names_data=True)
TREE_THRESHOLD = Option[float | None]("tree_threshold", None, _NUMBER, in_lessons=True, names_data=True)
TREE_KEPT = Option[Sequence[Sequence[Any]] | None](
    "tree_kept", None, _SPLITS, in_lessons=True, names_data=True, is_work=True
)
TREE_GREEDY = Option("tree_greedy", False, _FLAG, in_lessons=True)  # in place of the one with kept splits
TREE_TRIAL: tuple[Option[Any], ...] = TREE_NODE, TREE_FEATURE, TREE_THRESHOLD

# The Rounds tab
ROUNDS_MODEL = Option("rounds_model", "", _models, in_lessons=True)  # "" leaves it to the tab
ROUNDS_PAGE = Option(
    "rounds_page",
    "tree",
    {
        "tree": "Tree",
        "case": "Cases",
        "arithmetic": "Arithmetic",
        "loss": "Loss",
        "losses": "Losses and weights",
        "median": "Weighted median",
        "alpha": "Where α comes from",
        "stump": "Be the learner",
        "votes": "Trees and votes",
        "bag": "Bag and spread",
        "margins": "Margins",
    },
    in_lessons=True,
)
STAGES = ("cases", "fit", "step", "update")  # of a round, in order. Each method has its own words for them
ROUNDS_STAGE = Option("rounds_stage", "whole", {name: name for name in ("whole", *STAGES)}, in_lessons=True)
ROUNDS_ENLARGED = Option("rounds_enlarged", False, _FLAG, in_lessons=True)
# A training case's row number. Any other follows the case that the round cared about most.
ROUNDS_CASE = Option("rounds_case", 0, _WHOLE, in_lessons=True)
ROUNDS_CLASS = Option("rounds_class", 0, _WHOLE)  # whose tree is shown, when a round grows one for each class
ROUNDS_LEVELS = Option("rounds_levels", 3, _WHOLE)  # how many levels of the diagram start unfolded
ROUNDS_FOLDS = Option[list[Any]]("rounds_folds", [], _LIST)  # [model, round, class, nodes folded or unfolded]
ROUNDS_EPSILON = Option[float | None]("rounds_epsilon", None, _SHARE, in_lessons=True)  # an error to try
ROUNDS_STUMP_AXIS = Option("rounds_stump_axis", 0, {0: "x", 1: "y"})
ROUNDS_STUMP_PLACE = Option[float | None]("rounds_stump_place", None, _SHARE)  # of the way along that axis
ROUNDS_STUMP_FLIPPED = Option("rounds_stump_flipped", False, _FLAG)

# Bagging and the forest
FOREST_RACE = Option("forest_race", False, _FLAG, in_lessons=True)  # on the Compare tab
# Where the trees vote, as shares of the axes. By default it is the followed case, or else the middle.
FOREST_PLACE = Option[list[float]]("forest_place", [], _PLACE, in_lessons=True)
FOREST_DISAGREEMENT = Option("forest_disagreement", False, _FLAG, in_lessons=True)

# The Tuning tab
TUNING_PAGE = Option(
    "tuning_page",
    "boosting",
    {"boosting": "Boosting maps", "forest": "Forest maps", "size": "Training size", "search": "Search"},
    in_lessons=True,
)
TUNING_BOOSTER = Option("tuning_booster", "", _models, in_lessons=True)  # "" leaves it to the tab
TUNING_ROUNDS = Option(
    "tuning_rounds", 1_000, _counts("up to {:,} rounds", 100, 300, 1_000, 3_000, 10_000), in_lessons=True
)
TUNING_TREES = Option("tuning_trees", 500, _counts("up to {:,} trees", 50, 200, 500, 2_000))
TUNING_RATE_TIMES_ROUNDS = Option("tuning_rate_times_rounds", False, _FLAG, in_lessons=True)

# The Bias & variance tab
BIAS_VARIANCE_PAGE = Option(
    "bias_variance_page",
    "parts",
    {"parts": "Parts of the error", "correlation": "Tree correlation"},
    in_lessons=True,
)
BIAS_VARIANCE_SAMPLES = Option(
    "bias_variance_samples", 50, _counts("{} samples", 10, 20, 50, 200), in_lessons=True
)

# The Evidence tab
EVIDENCE_PAGE = Option(
    "evidence_page",
    "candidates",
    {
        "candidates": "Candidates",
        "threshold": "Threshold",
        "totals": "Totals",
        "stability": "Cross-validation",
        "scorecard": "Scorecard",
    },
    in_lessons=True,
)
EVIDENCE_CANDIDATE = Option("evidence_candidate", "", _TEXT, in_lessons=True)  # a model's key or a pin's name
EVIDENCE_CLASS = Option("evidence_class", "", _TEXT, names_data=True)
# A threshold to try on one page. Unset, it is the one that the costs give.
EVIDENCE_THRESHOLD = Option[float | None]("evidence_threshold", None, _SHARE, in_lessons=True)
EVIDENCE_CROSS_VALIDATE = Option("evidence_cross_validate", False, _FLAG)
EVIDENCE_REPEATS = Option(
    "evidence_repeats", 5, {count: counted(count, "repeat") for count in (1, 3, 5, 10, 20)}
)
SCORECARD = Option[str | Sequence[Sequence[str | float]]](
    "evidence_scorecard", "", _ROWS, in_lessons=True, is_work=True
)
SCORECARD_TASK = Option(
    "evidence_scorecard_task",
    "",
    {"": "Guess the task", "regression": "Numbers", "classification": "Classes"},
)
_SPECIAL_METRICS = [each for each in METRICS.values() if each.task == "regression" and not each.is_general]
SCORECARD_METRIC = Option(
    "evidence_scorecard_metric",
    "",
    {"": "Usual metric"} | {metric.name: metric.label for metric in _SPECIAL_METRICS},
    in_lessons=True,
)
SCORECARD_CANDIDATE = Option("evidence_scorecard_candidate", "", _TEXT, in_lessons=True)
SCORECARD_THRESHOLD = Option[float | None]("evidence_scorecard_threshold", None, _SHARE, in_lessons=True)

# The Data tab
DATA_PAGE = Option(
    "data_page",
    "columns",
    {"columns": "Columns", "rows": "Rows", "models": "Feature importance", "explain": "Explain a case"},
    in_lessons=True,
)
DATA_PART = Option(
    "data_part",
    "",
    {
        "": "all rows",
        "training": "training rows",
        "validation": "validation rows",
        "test": "test rows",
        "dropped": "dropped rows",
    },
)
DATA_SORT = Option("data_sort", "", _TEXT, names_data=True)
DATA_DESCENDING = Option("data_descending", False, _FLAG)
DATA_FEATURE = Option("data_feature", "", _TEXT, names_data=True)
DATA_CLASS = Option("data_class", "", _TEXT, names_data=True)

# Shapley values, on the Data tab
SHOWN_TREE = "shown_tree"
EXPLAINED_TREES = {DecisionTree.key: DecisionTree.title, SHOWN_TREE: "The Tree tab's tree"}
_CHANGES = ValueType(
    list[tuple[str, _NUMBER.annotation | str | None]],  # type: ignore[name-defined]
    "a list of changes, each [feature, number or level or null]",
)
EXPLAIN_MODEL = Option("explain_model", "", lambda: _models() | EXPLAINED_TREES, in_lessons=True)
EXPLAIN_PART = Option(
    "explain_part",
    "validation",
    {"validation": "Validation row", "training": "Training row"},
    in_lessons=True,
)
EXPLAIN_ROW = Option("explain_row", 0, _WHOLE, in_lessons=True)  # its number; 0 is the part's first
EXPLAIN_CHANGES = Option[list[tuple[str, float | str | None]]](
    "explain_changes", [], _CHANGES, in_lessons=True, names_data=True
)
# "" is the predicted one.
EXPLAIN_CLASS = Option("explain_class", "", _TEXT, in_lessons=True, names_data=True)
EXPLAIN_CASE: tuple[Option[Any], ...] = EXPLAIN_PART, EXPLAIN_ROW, EXPLAIN_CHANGES, EXPLAIN_CLASS
# Every validation row joins the swarm, however long that takes.
EXPLAIN_ALL = Option("explain_all", False, _FLAG)
# The tab or the Data page where the case was clicked.
EXPLAIN_FROM = Option("explain_from", "", {"": "", **TAB.labels, **DATA_PAGE.labels}, is_saved=False)
