"""Case weights and exposures, in every model and in all that is measured of one."""

from dataclasses import dataclass, field

import numpy as np
import pytest
from sklearn import metrics
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from engine import AdaBoost, Dataset, DecisionTree, GradientBoosting, InputError, RandomForest
from engine.common.progress import finished, returned
from engine.comparison import compare
from engine.data.costs import Costs
from engine.data.source import Split
from engine.display.maps import grid_of, prediction_map
from engine.ensembles.loss import LOSSES
from engine.ensembles.random_forest import bootstrap_counts
from engine.evidence.choosing.candidates import live_candidates
from engine.evidence.choosing.cross_validation import cross_validate
from engine.evidence.choosing.threshold import decide
from engine.evidence.choosing.tuning import search_settings
from engine.evidence.importance import Shuffling
from engine.evidence.judging.verdict import Entry, judge
from engine.evidence.refitting.bias_variance import decompose
from engine.evidence.refitting.learning_curves import learning_curves
from engine.evidence.refitting.sweeps import sweep
from engine.evidence.refitting.tree_correlation import tree_correlation
from engine.experiment import Experiment
from engine.lab import Lab
from engine.metrics import METRICS
from engine.one_tree.nodes import TreeNodes
from engine.one_tree.sizes import choose_alpha, pruning_curve
from engine.one_tree.thresholds import NodeSearch
from tests.engine.makers import outcomes

TASKS = ["regression", "classification"]


def table(task, rows=240, seed=0, classes=2):
    """Two quantities, one with gaps, and a category of nine levels."""
    random = np.random.default_rng(seed)
    x, level = random.normal(size=(2, rows)), random.integers(9, size=rows)
    signal = x[0] + np.sin(2 * x[1]) + 0.4 * (level % 3) + 0.6 * random.normal(size=rows)
    x[1, ::11] = np.nan
    X = np.array([*x, [f"level {at}" for at in level]], object).T
    return X, np.exp(signal / 2) if task == "regression" else np.digitize(signal, [0.4, 1.2][: classes - 1])


def test_a_rate_is_predicted_and_y_stays_as_it_was_given():
    cases = Dataset([[0], [0]], [1, 2], "regression", exposure=[0.5, 2.5])
    assert (cases.y.tolist(), cases.outcome.tolist()) == ([1, 2], [2, 0.8])
    for model in (GradientBoosting(1, 1, loss="poisson"), GradientBoosting(1, 1), DecisionTree()):
        assert model.fit(cases).predict([[0]]) == pytest.approx([1])
    assert RandomForest(2_000).fit(cases).predict([[0]]) == pytest.approx([1], abs=0.03)


@pytest.mark.parametrize("role", ["weight", "exposure"])
@pytest.mark.parametrize(
    ("amounts", "words"),
    [
        ([1, -2, 1], "is -2 in row 2, but it cannot be negative"),
        ([1, 1, None], "is missing in row 3"),
        ([np.inf, 1, 1], "is inf in row 1"),
        ([0, 0, 0], "is 0 in every row"),
        ([1, 1], "one number for each of the 3 rows"),
        (["a", 1, 1], "must hold numbers"),
    ],
)
def test_amounts_that_will_not_do_are_refused(role, amounts, words):
    with pytest.raises(InputError, match=f"'{role}' .*{words}"):
        Dataset([[0], [1], [2]], [1, 2, 3], "regression", **{role: amounts})


def test_an_exposure_needs_a_number_and_a_claim_needs_an_exposure():
    with pytest.raises(InputError, match="needs a number"):
        Dataset([[0], [1]], ["a", "b"], "classification", exposure=[1, 2])
    with pytest.raises(InputError, match="is 3 in row 2, where 'exposure' is 0"):
        Dataset([[0], [1]], [1, 3], "regression", exposure=[1, 0])
    assert Dataset([[0], [1]], [0, 3], "regression", exposure=[0, 1]).row_numbers.tolist() == [2]


BOOSTERS = [
    *(
        (GradientBoosting(0.3, 12, 2, name, splits=splits, l2=2), loss.task, 2)
        for name, loss in LOSSES.items()
        for splits in ("gradient", "newton")
    ),
    (GradientBoosting(1, 6, 2), "classification", 3),
    (AdaBoost(1, 12, 2), "classification", 2),
    (AdaBoost(1, 12, 2), "classification", 3),
]


@pytest.mark.parametrize(("model", "task", "classes"), BOOSTERS)
def test_a_whole_weight_is_that_many_copies(model, task, classes):
    (X, y), counts = table(task, classes=classes), np.random.default_rng(1).integers(4, size=240)
    rows = np.repeat(np.arange(240), counts)
    weighted, copied = (
        model.fit(Dataset(X, y, task, weight=counts)),
        model.fit(Dataset(X[rows], y[rows], task)),
    )
    columns = weighted.train.columns
    assert weighted.scores(columns) == pytest.approx(copied.scores(columns), abs=1e-9)
    assert weighted.curve().train == pytest.approx(copied.curve().train)


@pytest.mark.parametrize("loss", ["squared", "poisson", "gamma", "tweedie"])
def test_the_unit_of_an_exposure_only_scales_the_rates(loss):
    (X, y), years = table("regression"), np.random.default_rng(1).uniform(0.1, 1, 240)
    model = GradientBoosting(0.3, 12, 2, loss, splits="newton", l2=5)
    yearly, daily = (model.fit(Dataset(X, y, "regression", exposure=years * days)) for days in (1, 365))
    assert 365 * daily.predict(X) == pytest.approx(yearly.predict(X))


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_a_weighted_tree_and_its_pruning_equal_scikit_learns(criterion):
    task = "regression" if criterion == "squared_error" else "classification"
    (X, y), weight = table(task), np.random.default_rng(1).lognormal(size=240)
    X = np.nan_to_num(X[:, :2].astype(np.float32))
    kind = DecisionTreeRegressor if task == "regression" else DecisionTreeClassifier
    # Without a least gain, rounding lets it split a pure node.
    peer = kind(criterion=criterion, max_depth=3, min_samples_leaf=9, min_impurity_decrease=1e-12).fit(
        X, y, sample_weight=weight
    )
    fit = DecisionTree(3, 9, criterion).fit(Dataset(X, y, task, weight=weight))
    assert fit.predict(X) == pytest.approx(peer.predict(X))
    path = peer.cost_complexity_pruning_path(X, y, sample_weight=weight)
    assert fit.pruning_alphas == pytest.approx(path.ccp_alphas, abs=1e-12)
    nodes = TreeNodes(fit)
    assert sorted(nodes.cases) == sorted(peer.tree_.n_node_samples)
    assert np.sort(nodes.impurity) == pytest.approx(np.sort(peer.tree_.impurity), abs=1e-12)
    best = NodeSearch(nodes, 0).ranked()[0]
    assert (best.thresholds[best.best], best.merit) == pytest.approx(
        (peer.tree_.threshold[0], fit.grown.gains[0])
    )


def test_the_out_of_bag_score_is_a_weighted_mean():
    cases = Dataset(*table("regression"), "regression", weight=np.random.default_rng(1).lognormal(size=240))
    fit = RandomForest(30).fit(cases)
    trees = np.diff([fit.resized(count).scores(cases.columns)[0] for count in range(31)], axis=0)
    is_out = np.array([bootstrap_counts(cases, 0, tree) == 0 for tree in range(30)])
    met = is_out.any(axis=0)
    predicted = (trees * is_out).sum(axis=0)[met] / is_out.sum(axis=0)[met]
    expected = metrics.root_mean_squared_error(cases.y[met], predicted, sample_weight=cases.weight[met])
    assert fit.curve().out_of_bag[-1] == pytest.approx(expected)
    assert met.mean() > 0.97


def test_the_threshold_page_agrees_with_scikit_learn():
    chance, luck, weight = np.random.default_rng(0).random((3, 300))
    found = decide(
        chance[None], outcomes(y := 1.0 * (luck < chance), "classification", weight), Costs().at(0.3)
    )
    expected = metrics.confusion_matrix(y, chance >= 0.3, sample_weight=weight / weight.mean())
    assert found.confusion == pytest.approx(expected)
    assert found.roc.area == pytest.approx(metrics.roc_auc_score(y, chance, sample_weight=weight))
    assert found.calibration.observed[0] == pytest.approx(
        np.average(y[chance < 0.1], weights=weight[chance < 0.1])
    )


def test_a_few_heavy_cases_are_too_few_to_call():
    y, weight = np.arange(500.0), np.where(np.arange(500) < 5, 1e4, 1.0)
    entries = [Entry(name, name, name, (y + miss)[None]) for name, miss in (("near", 1), ("far", 9))]
    verdict = judge(entries, outcomes(y, weight=weight), METRICS["rmse"])
    assert verdict.call == "too_few_cases"
    assert "on 500 cases, worth 5 of equal weight" in verdict.summary


@dataclass(frozen=True)
class Given:
    """A source whose training and validation cases are handed to it."""

    train: Dataset
    validation: Dataset
    unused_settings: dict = field(default_factory=dict, compare=False)
    title, description, is_table, feature_count = "Given", "", False, 3

    @property
    def task(self):
        return self.train.task

    @property
    def class_count(self):
        return len(self.train.schema.classes)

    def split(self, sampling):
        return Split(self.train, self.validation, self.validation)


def source_of(task, parts):
    train, validation = (Dataset(X, y, task, weight=weight) for X, y, weight in parts)
    return Given(train, validation.conform(train.schema))


def everything(source):
    """All that the program measures, by name. Scores are smooth ones, which any change of weight moves."""
    metric = "brier" if source.class_count else "rmse"
    experiment = Experiment(
        source, iterations=12, forest_size=12, stop_early=True, splits="newton", metric=metric
    )
    lab, boost = Lab(), "gradient_boosting"
    comparison = finished(compare(lab, experiment))
    split, results = comparison.split, {**comparison.models, "tree": comparison.single_tree}
    fits, tree = (
        {key: result.fit for key, result in results.items()},
        experiment.tree.fit(split.train, split.validation),
    )
    list((shuffling := Shuffling(fits, comparison.metric)).steps())
    parts = decompose(experiment, 3, [boost])[boost]
    choice = returned(choose_alpha(experiment, split, tree))
    found = {
        "constant": comparison.baselines.constant,
        "interval": comparison.verdict.interval,
        "out of bag": results["random_forest"].curve.out_of_bag,
        "stop": comparison.stops[boost].curve,
        "importance": shuffling.so_far().rises,
        "partial dependence": prediction_map(fits[boost], grid_of(split, (), 1).coarse(8)),
        "folds": finished(cross_validate(experiment, split, live_candidates(experiment), 1)).scores,
        "tuning": [
            trial.score for trial in finished(search_settings(lab, experiment)).trials["random_forest"]
        ],
        "sweep": sweep(experiment, boost, "depth", 5).scores,
        "learning curve": learning_curves(experiment).validation[boost],
        "bias": parts.bias,
        "variance": parts.variance,
        "tree correlation": tree_correlation(experiment, 2).tree_variance,
        "pruning": pruning_curve(tree, comparison.metric).validation,
        "choice of α": [choice.scores, choice.upper],
    }
    for key, result in results.items():
        found[f"{key}'s curves"] = [result.curve.train, result.curve.validation]
    if source.class_count:
        found["threshold"] = decide(results[boost].predictions, split.validation).confusion
    return {name: np.array(values) for name, values in found.items()}


def parts_of(task):
    return [(*table(task, 120, seed), np.random.default_rng(seed).uniform(0.2, 3, 120)) for seed in (0, 1)]


@pytest.mark.parametrize("task", TASKS)
def test_weights_hold_in_all_that_is_measured(task):
    parts = parts_of(task)
    found = everything(source_of(task, parts))

    # Weightless rows with wild features and targets, and other units for the rest, change nothing.
    wild = np.array([[1e30, -1e30, "a new level"]] * 40, object)
    padded = [
        (np.vstack([wild, X]), np.append(np.full(40, 77), y), np.append(np.zeros(40), 1000 * weight))
        for X, y, weight in parts
    ]
    for name, values in everything(source_of(task, padded)).items():
        assert values == pytest.approx(found[name], rel=1e-6, abs=1e-9, nan_ok=True), name

    # Without the weights of the cases that it is measured on, each number is another.
    on_training = {"out of bag", "stop", "partial dependence", "folds", "tuning", "choice of α"}
    for part in (0, 1):
        plain = [(X, y, None if at == part else weight) for at, (X, y, weight) in enumerate(parts)]
        for name, values in everything(source_of(task, plain)).items():
            is_same = values.shape == found[name].shape and np.allclose(values, found[name], equal_nan=True)
            assert is_same == (part == 1 and name in on_training), name


@pytest.mark.parametrize("task", TASKS)
def test_every_score_of_held_out_cases_is_that_of_their_copies(task):
    (train, (X, y, _)), counts = parts_of(task), np.random.default_rng(2).integers(1, 4, size=120)
    rows = np.repeat(np.arange(120), counts)
    weighted, copied = (
        everything(source_of(task, [train, held_out]))
        for held_out in ((X, y, counts), (X[rows], y[rows], None))
    )
    # Copies would make an interval too sure, and are shuffled apart.
    for name in weighted.keys() - {"interval", "importance"}:
        assert weighted[name] == pytest.approx(copied[name], nan_ok=True), name


def test_partial_dependence_averages_over_the_weights():
    X = np.array([[a, b, 0] for a in (0.0, 1.0) for b in (0.0, 1.0)] * 50)
    cases = Dataset(X, np.exp(X[:, 0] + 2 * X[:, 1]), "regression", weight=1 + 8 * X[:, 1])
    grid = grid_of(Split(cases, cases, cases), (cases.schema.feature_names[0],), 1)
    for loss in ("squared", "poisson"):
        line = prediction_map(GradientBoosting(1, 3, 2, loss).fit(cases), grid)[0, 0]
        assert line[0] == pytest.approx(0.1 + 0.9 * np.exp(2), rel=0.02)
