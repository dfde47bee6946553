"""The numbers that lessons read and that no tab works out already."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np

from engine.common.arrays import Floats
from engine.display import options
from engine.ensembles.learner_weight import learner_weight
from engine.evidence.choosing.threshold import decide
from engine.evidence.refitting.tree_correlation import trees_alone
from engine.evidence.scorecards.scorecard import scorecard_of
from engine.evidence.scorecards.sheets import PRESETS, table_of
from engine.evidence.totals import Totals, totals_of
from engine.lessons.fits import ShownModel, StepFits, given, require
from engine.metrics import METRICS
from engine.rounds.reweighting import ReweightingRound, WeightedRound, round_loss
from engine.rounds.round import round_of

_MOST_LEAVES, _MOST_PAIRS = 300, 50
_MOST_TREES = 200
_READ = (
    *(option for option in options.OPTIONS.values() if option.name.startswith(("tree_", "forest_"))),
    options.MAP_FEATURES,
    options.ROUNDS_CASE,
    options.ROUNDS_EPSILON,
    options.BIAS_VARIANCE_SAMPLES,
    options.EVIDENCE_THRESHOLD,
    options.SCORECARD,
    options.SCORECARD_TASK,
    options.SCORECARD_THRESHOLD,
)


def readable_options(shown: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a window's options that quantities depend on, without any that is unset."""
    return {option.name: shown[option.name] for option in _READ if shown.get(option.name) is not None}


def beats_constant(model: ShownModel) -> float:
    rounds = np.flatnonzero(model.curve < model.fits.baselines.constant)
    require(len(rounds), "a round that beats the constant")
    return float(rounds[0] + 1)


def test_score(model: ShownModel) -> float:
    fits = model.fits
    require(fits.setup.opens_test and fits.simulated, "open_test")
    return fits.metric.score(model.fit.predictions(fits.split.test.columns), fits.split.test)


def repaired(model: ShownModel) -> float:
    """The share of the previous learner's mistakes that this one gets right."""
    require(model.reweighting.number > 1, "at least two rounds")
    earlier = round_of(model.result.fit, model.round.number - 1)
    assert isinstance(earlier, ReweightingRound)
    return float(1 - model.reweighting.wrong[earlier.wrong].mean())


def slope_gap(model: ShownModel) -> float:
    """The largest gap between a case's weight and its share of the exponential loss's slopes."""
    round_ = model.reweighting
    require(round_.classes == 2, "two classes")
    slopes = np.abs(round_.loss.pseudo_residuals(round_.train.outcome, round_.before, 0.0)[0])
    return round(float(np.abs(slopes / slopes.sum() - round_.weights).max()), 12)


def likeness(model: ShownModel) -> float:
    """The mean correlation, over the training cases, between what one tree adds and what the next adds."""
    count = min(len(model.fit), _MOST_PAIRS + 1)
    require(count > 1, "at least two trees")
    steps = np.diff([model.fit.run.scores("train", at)[0] for at in range(count + 1)], axis=0)
    steps -= steps.mean(axis=1, keepdims=True)
    steps /= np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1e-9)
    return round(float((steps[1:] * steps[:-1]).sum(axis=1).mean()), 3) + 0.0


def refitted(model: ShownModel) -> float:
    """The training score if every leaf of every tree could be set afresh, all at once, by least squares."""
    train, leaves = model.fit.train, [np.ones(len(model.fit.train))]
    require(train.task == "regression", "a number to predict")
    for number in range(1, len(model.fit) + 1):
        places = round_of(model.fit, number).leaves
        leaves += [1.0 * (places == leaf) for leaf in np.unique(places)]
        require(len(leaves) <= _MOST_LEAVES, f"at most {_MOST_LEAVES} leaves")
    design = np.column_stack(leaves)
    return model.fits.metric.score((design @ np.linalg.lstsq(design, train.outcome)[0])[None], train)


def absorbed(model: ShownModel) -> float:
    """How far the fit moves from the truth towards an outlier, as a share of the way."""
    split, planted = model.fits.split, model.fits.outliers
    require(split.schema.task == "regression", "a number to predict")
    assert split.truth is not None
    truth = split.truth.predictions(split.train.columns, "rmse")[0]
    moved, way = model.fit.predictions_on("train")[0] - truth, split.train.outcome - truth
    return float((moved[planted] / way[planted]).mean())


def influence_shares(model: ShownModel) -> Floats:
    """Each case's share of the round's weights, or of the sizes of its pseudo-residuals."""
    is_weighted = isinstance(model.round, WeightedRound)
    sizes = model.round.weights if is_weighted else np.abs(model.gradient.residuals)
    return np.asarray(sizes / sizes.sum())


def kept_shares(model: ShownModel) -> Floats:
    """For each leaf, the share of its Newton step that λ leaves."""
    round_, tree = model.gradient, given(model.round.tree, "at least one round")
    curvatures = round_.node_curvatures[tree.is_leaf]
    return np.asarray(curvatures / (curvatures + round_.l2))


def draws(model: ShownModel) -> Floats:
    """How often each case is in the sample of the tree on show."""
    require(model.round.number, "at least one tree")
    return model.round.weights


def out_of_bag(model: ShownModel) -> float:
    require(len(model.fit), "at least one tree")
    return float(model.result.curve.out_of_bag[len(model.fit) - 1])


def alone(model: ShownModel) -> float:
    """The mean of the validation scores that a forest's first trees get on their own."""
    cases, count = model.fits.split.validation, min(len(model.curve), _MOST_TREES)
    trees = islice(trees_alone(model.fit.members, cases), count)
    return float(np.mean([model.fits.metric.score(predictions, cases) for predictions in trees]))


def at_majority(values: str, fits: StepFits) -> float:
    """One of a poll's figures, for the class with the most votes."""
    poll = fits.poll[0]
    return float(getattr(poll, values)[poll.counts.argmax()])


def mistakes_on(observed: int, threshold: float | None, model: ShownModel) -> float:
    """How many validation cases of one class are given the other. None is the threshold on show."""
    require(len(model.fit.classes) == 2 and len(model.curve), "two classes")
    if threshold is None:
        threshold = options.EVIDENCE_THRESHOLD.value_in(model.fits.setup.options)
    decisions = decide(model.result.predictions, model.fits.split.validation, model.fit.costs.at(threshold))
    return float(decisions.confusion[observed, 1 - observed])


def predicted(model: ShownModel) -> Floats:
    """For the validation cases."""
    require(len(model.fit.classes) <= 2 and len(model.curve), "a number or two classes")
    return np.asarray(model.result.predictions[0])


def totals(model: ShownModel) -> Totals:
    return totals_of(predicted(model), model.fits.split.validation)


def observed_total(fits: StepFits) -> float:
    fits.split.require_validation()
    return totals_of(fits.split.validation.outcome, fits.split.validation).observed


def worst_share(model: ShownModel) -> float:
    model.fits.split.require_validation()
    losses = model.losses_on(model.fits.split.validation)
    return float(losses.max() / losses.sum())


def disagreement(model: ShownModel) -> float:
    require(model.fit.classes and len(model.curve), "classes")
    pinned, live = (model.fit.costs.classes(each.result.predictions) for each in (model, model.live))
    return float((pinned != live).mean())


def curve_gap(model: ShownModel) -> float:
    """The mean gap between two validation curves that are stretched to one length, as a share of the score."""
    pinned, live = model.curve, model.live.curve
    places = (np.arange(1, len(curve) + 1) / len(curve) for curve in (pinned, live))
    return float(np.abs(np.interp(next(places), next(places), live) / pinned - 1).mean())


def tried_epsilon(fits: StepFits) -> float:
    tried = options.ROUNDS_EPSILON.value_in(fits.setup.options)
    return fits.model("ada").weighted.epsilon if tried is None else tried


def tried_alpha(fits: StepFits) -> float:
    return round(learner_weight(tried_epsilon(fits), fits.experiment.source.class_count), 12)


def tried_lowest(fits: StepFits) -> float:
    """Found by trying steps, without the formula."""
    steps = np.linspace(-12, 12, 240_001)
    losses = round_loss(tried_epsilon(fits), steps, fits.experiment.source.class_count)
    return round(float(steps[losses.argmin()]), 4)


def error_part(part: str, count: int | None, model: ShownModel) -> float:
    """Squared bias or variance, with `count` members or else those on show."""
    parts = model.decomposition
    return max(0.0, float(getattr(parts, part)[parts.stage_at(count or model.count)]))


def tree_figure(name: str, is_bagged: bool, fits: StepFits) -> float:
    """The tree correlation study's figure, with all features or at the experiment's features per split."""
    values = getattr(fits.trees, name)
    return float(values[-1] if is_bagged else np.interp(fits.trees.current, fits.trees.features, values))


def upsets(fits: StepFits) -> float:
    """The share of redraws in which the candidate that is best over all of them is beaten."""
    losses = fits.redrawn_losses
    return float((losses[losses.mean(axis=1).argmin()] > losses.min(axis=0)).mean())


def winners_scores(fits: StepFits) -> tuple[float, float]:
    """Each redraw's winner, on the sample that chose it and on all the other samples."""
    losses = fits.redrawn_losses
    chosen = losses.min(axis=0)
    elsewhere = (losses.sum(axis=1)[losses.argmin(axis=0)] - chosen) / (losses.shape[1] - 1)
    return float(fits.metric.from_mean(chosen).mean()), float(fits.metric.from_mean(elsewhere).mean())


def card_score(fits: StepFits, column: int, metric: str) -> float:
    shown = fits.setup.options
    sheet = shown.get(options.SCORECARD.name) or next(iter(PRESETS))
    table = table_of(PRESETS[sheet] if isinstance(sheet, str) else sheet)
    card = scorecard_of(table, table.names[0], shown.get(options.SCORECARD_TASK.name) or None)
    require(column < len(card.entries), f"{column + 1} candidates on the scorecard")
    require(METRICS[metric].task == card.schema.task, f"a scorecard for {METRICS[metric].task}")
    card = card.under(fits.experiment.costs.at(options.SCORECARD_THRESHOLD.value_in(shown)))
    return card.scores(METRICS[metric])[card.entries[column].key]
