"""The numbers that lessons read and that no tab works out already."""

import numpy as np

from engine.common.arrays import Flags, Floats
from engine.ensembles.adaboost import learner_weight
from engine.ensembles.losses import LOSSES
from engine.evidence.scorecards.scorecard import scorecard_of
from engine.evidence.scorecards.sheets import PRESETS, table_of
from engine.lessons.bench import Bench, NoReadingError, Subject
from engine.metrics import METRICS, predicted_classes
from engine.rounds.alpha import round_loss
from engine.rounds.round import AdaBoostRound, GradientRound, round_of

_MOST_LEAVES, _MOST_PAIRS = 300, 50


def require(condition: object, need: str) -> None:
    if not condition:
        raise NoReadingError(f"it needs {need}")


def ada_round(own: Subject) -> AdaBoostRound:
    require(own.round.number, "at least one round")
    if not isinstance(own.round, AdaBoostRound):
        raise NoReadingError("it needs AdaBoost")
    return own.round


def pulls(own: Subject) -> Floats:
    """The pseudo-residuals that the round's tree was fitted to."""
    if not isinstance(own.round, GradientRound):
        raise NoReadingError("it needs gradient boosting")
    return own.round.residuals


def beats_constant(own: Subject, constant: float) -> float:
    rounds = np.flatnonzero(own.curve < constant)
    require(len(rounds), "a round that beats the constant")
    return float(rounds[0] + 1)


def test_score(own: Subject) -> float:
    bench = own.bench
    require(bench.scene.opens_test and bench.simulated, "open_test")
    return bench.metric.score(own.fit.predictions(bench.split.test.columns), bench.split.test.outcome)


def repaired(own: Subject) -> float:
    """The share of the previous learner's mistakes that this one gets right."""
    require(ada_round(own).number > 1, "at least two rounds")
    earlier = round_of(own.result.fit, own.round.number - 1)
    assert isinstance(earlier, AdaBoostRound)
    return float(1 - ada_round(own).wrong[earlier.wrong].mean())


def slope_gap(own: Subject) -> float:
    """The largest gap between a case's weight and its share of the exponential loss's slopes."""
    round_ = ada_round(own)
    require(round_.classes == 2, "two classes")
    slopes = np.abs(LOSSES["exponential"].pseudo_residuals(round_.train.outcome, round_.before, 0.0)[0])
    return round(float(np.abs(slopes / slopes.sum() - round_.weights).max()), 12)


def likeness(own: Subject) -> float:
    """The mean correlation, over the training cases, between what one tree adds and what the next adds."""
    count = min(len(own.fit), _MOST_PAIRS + 1)
    require(count > 1, "at least two trees")
    steps = np.diff([own.fit.run.scores("train", at)[0] for at in range(count + 1)], axis=0)
    steps -= steps.mean(axis=1, keepdims=True)
    steps /= np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1e-9)
    return round(float((steps[1:] * steps[:-1]).sum(axis=1).mean()), 3) + 0.0


def refitted(own: Subject) -> float:
    """The training score if every leaf of every tree could be set afresh, all at once, by least squares."""
    train, leaves = own.fit.train, [np.ones(len(own.fit.train))]
    require(train.task == "regression", "a number to predict")
    for number in range(1, len(own.fit) + 1):
        places = round_of(own.fit, number).leaves
        leaves += [1.0 * (places == leaf) for leaf in np.unique(places)]
        require(len(leaves) <= _MOST_LEAVES, f"at most {_MOST_LEAVES} leaves")
    design = np.column_stack(leaves)
    return own.bench.metric.score((design @ np.linalg.lstsq(design, train.outcome)[0])[None], train.outcome)


def outliers(bench: Bench) -> Flags:
    planted: Flags = bench.split.train.outcome != bench.clean_outcome
    require(planted.any(), "outliers")
    return planted


def absorbed(own: Subject) -> float:
    """How far the fit moves from the truth towards an outlier, as a share of the way."""
    split, planted = own.bench.split, outliers(own.bench)
    require(split.schema.task == "regression", "a number to predict")
    assert split.truth is not None
    truth = split.truth.predictions(split.train.columns, "rmse")[0]
    moved, way = own.fit.predictions_on("train")[0] - truth, split.train.outcome - truth
    return float((moved[planted] / way[planted]).mean())


def outlier_pull(own: Subject) -> float:
    sizes = own.round.weights if isinstance(own.round, AdaBoostRound) else np.abs(pulls(own))
    return float(sizes[outliers(own.bench)].sum() / sizes.sum())


def worst_share(own: Subject) -> float:
    own.bench.split.require_validation()
    losses = own.losses_on(own.bench.split.validation)
    return float(losses.max() / losses.sum())


def disagreement(own: Subject) -> float:
    require(own.fit.classes and len(own.curve), "classes")
    pinned, live = (predicted_classes(each.result.predictions) for each in (own, own.live))
    return float((pinned != live).mean())


def curve_gap(own: Subject) -> float:
    """The mean gap between two validation curves that are stretched to one length, as a share of the score."""
    pinned, live = own.curve, own.live.curve
    places = (np.arange(1, len(curve) + 1) / len(curve) for curve in (pinned, live))
    return float(np.abs(np.interp(next(places), next(places), live) / pinned - 1).mean())


def tried_epsilon(bench: Bench) -> float:
    tried = bench.scene.options.get("rounds_epsilon")
    return float(tried) if isinstance(tried, int | float) else ada_round(bench.subject("ada")).epsilon


def tried_alpha(bench: Bench) -> float:
    return round(learner_weight(tried_epsilon(bench), bench.experiment.source.class_count), 12)


def tried_lowest(bench: Bench) -> float:
    """Found by trying steps, without the formula."""
    steps = np.linspace(-12, 12, 240_001)
    losses = round_loss(tried_epsilon(bench), steps, bench.experiment.source.class_count)
    return round(float(steps[losses.argmin()]), 4)


def at_features(bench: Bench, values: Floats) -> float:
    """The tree correlation study's figure at the experiment's features per split."""
    return float(np.interp(bench.trees.current, bench.trees.features, values))


def upsets(bench: Bench) -> float:
    """The share of redraws in which the candidate that is best over all of them is beaten."""
    losses = bench.redrawn_losses
    return float((losses[losses.mean(axis=1).argmin()] > losses.min(axis=0)).mean())


def winners_scores(bench: Bench) -> tuple[float, float]:
    """Each redraw's winner, on the sample that chose it and on all the other samples."""
    losses = bench.redrawn_losses
    chosen = losses.min(axis=0)
    elsewhere = (losses.sum(axis=1)[losses.argmin(axis=0)] - chosen) / (losses.shape[1] - 1)
    return float(bench.metric.from_mean(chosen).mean()), float(bench.metric.from_mean(elsewhere).mean())


def card_score(bench: Bench, column: int, metric: str) -> float:
    options = bench.scene.options
    sheet = options.get("evidence_scorecard", next(iter(PRESETS)))
    table = table_of(PRESETS[sheet] if isinstance(sheet, str) else sheet)
    card = scorecard_of(table, table.names[0], options.get("evidence_scorecard_task") or None)
    require(column < len(card.entries), f"{column + 1} candidates on the scorecard")
    require(METRICS[metric].task == card.schema.task, f"a scorecard for {METRICS[metric].task}")
    threshold = options.get("evidence_scorecard_threshold", 0.5)
    return METRICS[metric].score(card.entries[column].predictions, card.outcome, threshold)
