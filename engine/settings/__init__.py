"""Every setting, declared once. Its control, flag, validation and saved form all derive from the declaration."""

from dataclasses import replace

from engine.settings.kinds import Choice as Choice
from engine.settings.kinds import Number as Number
from engine.settings.kinds import Redraw as Redraw
from engine.settings.kinds import Setting as Setting
from engine.settings.kinds import Switch as Switch

NO_LIMIT, LINKED = "no limit", "linked"
DATA, BOOSTING, FOREST = "Data", "Boosting", "Random forest"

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
