import itertools
from dataclasses import replace

import numpy as np
import pytest

from engine import AdaBoost, Dataset, GradientBoosting, RandomForest
from engine.data.source import Split
from engine.display.maps import grid_of, prediction_map
from engine.ensembles.learner_weight import learner_weight
from engine.rounds.case import trace_of
from engine.rounds.gains import first_split_choices, gain_at
from engine.rounds.history import advance_history, margins_of
from engine.rounds.reweighting import round_loss
from engine.rounds.round import round_of, update_of
from engine.rounds.rules import rule_of, show_beside
from engine.rounds.stumps import engine_stump, lowest_error_stump, users_stump

TEN = Dataset(np.arange(10.0)[:, None], [1, 1, 1, -1, -1, -1, 1, 1, 1, -1], "classification")


def messy(classes, rows=120):
    """Its rows as a user would read them, and the data set: two quantities and a category, with gaps."""
    rng = np.random.default_rng(classes)
    a, b, level = rng.normal(size=rows), rng.normal(size=rows), rng.integers(4, size=rows)
    y = a + (level % 2) + rng.normal(size=rows) * 0.5
    gap = rng.random((3, rows)) < 0.1
    X = [
        [
            None if gap[0, at] else a[at],
            b[at],
            None if gap[2, at] else ["ant", "bee", "cat", "dog"][level[at]],
        ]
        for at in range(rows)
    ]
    X[0][2] = "rare"
    if not classes:
        return X, Dataset(X, y, "regression")
    return X, Dataset(X, np.argsort(np.argsort(y)) * classes // rows, "classification")


MODELS = [
    (AdaBoost(0.7, 12, 2), 2),
    (AdaBoost(0.7, 12, 2), 3),
    (AdaBoost(1, 12, learner="random_stump"), 2),
    (AdaBoost(1, 12, learner="random_stump"), 3),
    *((GradientBoosting(0.3, 12, loss=loss, subsample=0.6), 0) for loss in ("squared", "absolute", "huber")),
    (GradientBoosting(0.3, 12, loss="exponential"), 2),
    (GradientBoosting(0.3, 12, subsample=0.6), 2),
    (GradientBoosting(0.3, 12), 3),
    (GradientBoosting(0.3, 12, loss="huber", huber_delta=0.3), 0),
    (GradientBoosting(0.3, 12, subsample=0.6, splits="newton"), 3),
    *((RandomForest(12), classes) for classes in (0, 2, 3)),
]
MANY_CLASSES = [(AdaBoost(0.7, 12, 2), 12), (GradientBoosting(0.3, 12), 12), (RandomForest(12), 12)]
every_model = pytest.mark.parametrize(("model", "classes"), MODELS)


def whole_history(round_):
    while not (history := advance_history(round_)).is_whole:
        pass
    return history


def answers_yes(rule, value):
    """Apply a rule as printed."""
    if rule.test in ("is missing", "is present"):
        return (value is None) == (rule.test == "is missing")
    if value is None:
        assert rule.mentions_missing
        return rule.missing_text == "missing: yes"
    if rule.test.startswith("≤"):
        return value <= float(rule.test[2:].replace("−", "-"))
    named = rule.test.removeprefix("is ").removeprefix("not ").removeprefix("in ").strip("{}").split(", ")
    return (value in named) != rule.test.startswith("is not ")


def leaf_by_printed_rules(round_, row):
    node = 0
    while children := round_.tree.children(node):
        rule = rule_of(round_.fit, round_.tree, node)
        node = children[not answers_yes(rule, row[rule.feature])]
    return node


def test_the_ten_point_example():
    fit = AdaBoost(1, 3, 1).fit(TEN)
    rounds = [round_of(fit, number) for number in (1, 2, 3)]
    assert [round_.weights[round_.wrong].sum() for round_ in rounds] == pytest.approx(
        [3 / 10, 3 / 14, 2 / 11]
    )
    assert [round_.error_after for round_ in rounds] == pytest.approx([0.5] * 3)
    assert rounds[0].weights_after == pytest.approx([1 / 14] * 6 + [1 / 6] * 3 + [1 / 14])
    assert rounds[1].top_cases[:4].tolist() == [6, 7, 8, 0]
    assert whole_history(rounds[0]).losses[-1] == pytest.approx(0.5802, abs=1e-4)


@pytest.mark.parametrize(("model", "classes"), [*MODELS, *MANY_CLASSES])
def test_the_printed_rules_send_each_row_to_the_leaf_that_moved_its_score(model, classes):
    X, train = messy(classes)
    fit = model.fit(train)
    for number in (1, 7, 12):
        round_ = round_of(fit, number, output=1)
        assert [leaf_by_printed_rules(round_, row) for row in X] == round_.leaves.tolist()
        moved = [(round_.after - round_.before)[round_.output_for(case), case] for case in range(len(X))]
        assert [round_.added(case) for case in range(len(X))] == pytest.approx(moved)
        assert round_.node_cases[0] == (round_.weights > 0).sum()


@pytest.mark.parametrize(
    "values", [(1.00001, 1.00002, 1.00003), (20240303, 20240304, 20240305), (1, 1 + 2**-52, 1 + 2**-51)]
)
def test_close_values_get_enough_digits(values):
    X = [[float(value)] for value in values]
    round_ = round_of(AdaBoost(1, 1, 2).fit(Dataset(X, ["a", "b", "a"], "classification")), 1)
    assert [leaf_by_printed_rules(round_, row) for row in X] == round_.leaves.tolist()
    assert len(set(round_.leaves)) == 3
    rule, feature = rule_of(round_.fit, round_.tree, 0), round_.fit.schema.features[0]
    for (value,) in X:
        assert answers_yes(rule, float(show_beside(feature, value, rule.printed_threshold))) == answers_yes(
            rule, value
        )


@pytest.mark.parametrize(("model", "classes"), [*MODELS, *MANY_CLASSES])
def test_a_trace_agrees_with_each_round(model, classes):
    fit, case = model.fit(messy(classes)[1]), 70
    trace = trace_of(round_of(fit, 1, output=2), case)
    for number in range(1, 13):
        round_ = round_of(fit, number, output=2)
        expected = fit.resized(number).predictions_on("train")[round_.output_for(case), case]
        is_forest = model.key == "random_forest"
        plain = trace.answers[:number].mean() if is_forest else expected
        assert trace.predictions[number] == pytest.approx(plain)
        if is_forest:
            assert round_.with_extra_vote(case) == pytest.approx(expected)
            assert trace.out_of_bag[number - 1] == (round_.weights[case] == 0)
        else:
            influence = round_.weights if model.key == "adaboost" else round_.residuals
            assert trace.influence[number - 1] == pytest.approx(influence[case])


@every_model
def test_the_pictures_add_up_to_the_model(model, classes):
    full = messy(classes)[1]
    train = Dataset(full.X[:, :2], full.y, full.task)
    fit, grid = model.fit(train), grid_of(Split(train, train, train))
    round_ = round_of(fit, 5)
    update = update_of(round_, grid)
    for count, scores in ((4, update.scores[0]), (5, update.scores[0] + update.step)):
        assert np.allclose(scores.reshape(len(scores), -1), fit.resized(count).scores(grid.columns))
    inside = round_.tree.holds(1)[round_.tree.leaves_of(grid.columns)]
    assert np.array_equal(round_.tree.region(1, grid).ravel(), inside)


def test_on_a_wide_table_the_pictures_show_the_mean_probability():
    train = messy(2)[1]
    fit, grid = GradientBoosting(1, 12).fit(train), grid_of(Split(train, train, train))
    update = update_of(round_of(fit, 12), grid)
    assert np.array_equal(update.predictions[2], prediction_map(fit, grid))
    assert not np.allclose(
        update.predictions[2], fit.members.link.predictions(update.scores[2], 12), atol=0.05
    )


def test_a_leafs_step_is_the_mean_residual_of_the_cases_that_it_saw():
    round_ = round_of(GradientBoosting(0.3, 5, subsample=0.5).fit(messy(0)[1]), 4)
    leaves = np.flatnonzero(round_.tree.is_leaf)
    assert [round_.leaf_step(leaf) for leaf in leaves] == pytest.approx(round_.node_means[leaves, 0])


def test_a_capped_newton_step_is_noticed():
    X, y = [[0]] * 998 + [[1]] * 2, [1] + [0] * 997 + [1, 0]
    assert round_of(GradientBoosting(1, 1, 1).fit(Dataset(X, y, "classification")), 1).is_step_shortened
    assert not round_of(GradientBoosting(1, 1, 1).fit(TEN), 1).is_step_shortened


@pytest.mark.parametrize("classes", [2, 3])
def test_random_stumps_mistakes_weigh_epsilon_even_with_zero_alpha(classes):
    train = Dataset(np.arange(6.0)[:, None], np.arange(6) % classes, "classification")
    fit = AdaBoost(1, 80, learner="random_stump").fit(train)
    assert set(np.sign(fit.alpha)) == {-1, 0, 1}
    rounds = [round_of(fit, number + 1) for number in range(len(fit))]
    assert [round_.weights[round_.wrong].sum() for round_ in rounds] == pytest.approx(fit.epsilon)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_lowest_error_stump_matches_trying_every_one(classes):
    X, train = messy(classes, 40)
    fit, differences = AdaBoost(1, 8, 1).fit(train), []
    sides = [train.columns[at] <= cut for at in (0, 1) for cut in (*train.columns[at], -np.inf)]
    sides += [side | np.isnan(train.columns[0]) for side in sides[:41]]
    levels = [None, "ant", "bee", "cat", "dog", "rare"]
    sides += [
        np.array([row[2] in chosen for row in X])
        for size in (1, 2, 3)
        for chosen in itertools.combinations(levels, size)
    ]
    for round_ in (round_of(fit, number) for number in range(1, 9)):
        weights = round_.weights * (train.outcome == np.arange(classes)[:, None])
        least = min(1 - (weights @ side).max() - (weights @ ~side).max() for side in sides)
        assert lowest_error_stump(round_).error == pytest.approx(least)
        assert engine_stump(round_).error == pytest.approx(round_.epsilon)
        differences.append(round_.epsilon - least)
    assert max(differences) > 1e-6


@pytest.mark.parametrize("learner", ["tree", "random_stump"])
def test_ties_fall_the_same_way_under_either_positive_class(learner):
    usual = Dataset([[0, "p"], [0, "p"], [1, "q"], [1, "q"]], ["a", "b", "a", "b"], "classification")
    schema = replace(usual.schema, classes=("b", "a"), is_reversed=True)
    mirrored = Dataset.from_columns(schema, usual.columns, 1 - usual.outcome, usual.row_numbers)

    def mistakes(train):
        round_ = round_of(AdaBoost(1, 1, 1, learner=learner).fit(train), 1)
        assert round_.alpha == 0
        return [
            part.wrong.tolist() for part in (round_, users_stump(round_, 0, 0.5), lowest_error_stump(round_))
        ]

    assert mistakes(mirrored) == mistakes(usual)


def test_your_stump_and_its_flip():
    round_ = round_of(AdaBoost(1, 3, 1).fit(TEN), 1)
    stump, flipped = (users_stump(round_, 0, 2.5, is_flipped) for is_flipped in (False, True))
    assert (stump.error, stump.alpha, flipped.error, flipped.alpha) == pytest.approx(
        (0.3, 0.4236, 0.7, -0.4236), abs=1e-4
    )


@pytest.mark.parametrize("classes", [2, 5])
def test_alpha_is_where_the_rounds_loss_is_least(classes):
    steps = np.linspace(-3, 3, 6001)
    for error in (0.05, 0.5, 0.9):
        assert steps[round_loss(error, steps, classes).argmin()] == pytest.approx(
            learner_weight(error, classes), abs=1e-3
        )


@pytest.mark.parametrize(("model", "classes"), MODELS[:-3])
def test_the_cases_on_the_loss_curve_average_to_the_boosters_loss(model, classes):
    round_ = round_of(model.fit(messy(classes)[1]), 2)
    slopes, (before, after, reverse) = round_.slopes(np.arange(120)), round_.step_losses()
    assert slopes.curves(slopes.places)[slopes.chosen.label][0].mean() == pytest.approx(before)
    assert after < before < reverse
    assert whole_history(round_).losses[2] == pytest.approx(after)


@pytest.mark.parametrize(("model", "classes"), [pair for pair in MODELS if pair[1]])
def test_a_margin_is_positive_where_the_model_is_right(model, classes):
    fit = model.fit(messy(classes)[1])
    round_ = round_of(fit, 12)
    margins, is_right = margins_of(round_, round_.after, 12), fit.predict(fit.train) == fit.train.y
    assert np.array_equal((margins > 0)[margins != 0], is_right[margins != 0])
    assert np.abs(margins).max() <= 1 + 1e-12
    assert whole_history(round_).margins[-1, [0, -1]] == pytest.approx([margins.min(), margins.max()])


def test_a_bag_and_the_spread_of_answers():
    round_ = round_of(RandomForest(12).fit(messy(0)[1]), 9)
    shares, expected = round_.draw_shares()
    assert shares @ np.arange(len(shares)) == pytest.approx(1)
    assert expected[:2] == pytest.approx([(119 / 120) ** 120, (119 / 120) ** 119])
    spread = round_.spread(trace_of(round_, 3), 9)
    assert spread.in_bag.sum() + spread.out_of_bag.sum() == 9


@pytest.mark.parametrize("classes", [2, 3])
def test_a_forests_pictures_are_the_plain_average_of_its_trees(classes):
    full = messy(classes)[1]
    train = Dataset(full.X[:100, :2], full.y[:100], full.task)
    fit, grid = RandomForest(3).fit(train), grid_of(Split(train, train, train))
    updates = [update_of(round_of(fit, number), grid) for number in (1, 2, 3)]
    shares = np.bincount(train.outcome.astype(int)) / 100
    assert updates[0].predictions[0][:, 0, 0] == pytest.approx(shares[1:] if classes == 2 else shares)
    assert np.allclose(updates[2].predictions[2], np.mean([update.step for update in updates], axis=0))


@pytest.mark.parametrize("odd", "abc")
@pytest.mark.parametrize("sign", [1, -1])
def test_a_rule_on_a_few_levels_is_positive_unless_an_unseen_level_needs_otherwise(odd, sign):
    levels = ["a"] * 30 + ["b"] * 8 + ["c"] * 8
    X, y = [[level] for level in levels], [sign * (level == odd) for level in levels]
    train, model = Dataset(X, y, "regression"), GradientBoosting(1, 1, 1)
    round_ = round_of(model.fit(train), 1)
    assert "not" not in rule_of(round_.fit, round_.tree, 0).test
    assert [leaf_by_printed_rules(round_, row) for row in X] == round_.leaves.tolist()
    round_ = round_of(model.fit(train, Dataset([["new"], ["a"]], [0, 1], "regression")), 1)
    alike = next(row for row in X if round_.fit.predict([row]) == round_.fit.predict([["new"]]))
    assert leaf_by_printed_rules(round_, ["new"]) == leaf_by_printed_rules(round_, alike)


def test_a_rule_on_thousands_of_levels_is_short_and_counts_them():
    shops = np.concatenate([np.arange(9_000) % 3_000, np.full(40, 2_998), np.full(40, 2_999)])
    train = Dataset([[f"shop {shop}"] for shop in shops], shops % 2 + shops / 1e5, "regression")
    round_ = round_of(GradientBoosting(1, 1, 1).fit(train), 1)
    rule = rule_of(round_.fit, round_.tree, 0)
    assert len(rule.test) < 45
    assert rule.test.endswith(", 1,498 more}")
    assert rule.levels[0] in ("shop 2998", "shop 2999")
    is_named = np.isin(shops, [int(level.split()[1]) for level in rule.levels])
    assert set(round_.leaves[is_named]) == {2 if rule.test.startswith("is not") else 1}
    assert len(rule.level_lines) == 3
    assert trace_of(round_, 77).answers[0] == pytest.approx(round_.added(77))


def test_the_newton_example_has_xgboosts_leaves_and_gain():
    train = Dataset([[0]] * 4 + [[1]] * 2, [1, 1, 1, 0, 0, 0], "classification")
    round_ = round_of(GradientBoosting(1, 1, 1, splits="newton", l2=1).fit(train), 1)
    assert [round_.leaf_step(1), round_.leaf_step(2)] == pytest.approx([0.5, -2 / 3])
    assert gain_at(round_, 0).value == pytest.approx(7 / 6)
    assert not round_.is_step_shortened


@pytest.mark.parametrize("splits", ["gradient", "newton"])
@pytest.mark.parametrize(
    ("loss", "classes"),
    [("squared", 0), ("absolute", 0), ("huber", 0), ("logistic", 2), ("logistic", 3), ("exponential", 2)],
)
def test_the_split_with_the_highest_shown_gain_is_the_one_that_the_engine_took(loss, classes, splits):
    full = messy(classes, 45)[1]
    model = GradientBoosting(0.3, 8, 1, loss, subsample=0.7, min_leaf=3, splits=splits, l2=2)
    fit = model.fit(Dataset(full.X[:, 1:2], full.y, full.task))
    for number in range(1, 9):
        round_ = round_of(fit, number, output=2)
        choices = first_split_choices(round_)
        best = max(gain.value for gain in choices.values())
        assert gain_at(round_, 0).value == pytest.approx(best)
        assert choices[round_.tree.nodes["threshold"][0]].value == pytest.approx(best)


def test_a_fixed_delta_clips_every_rounds_residuals():
    train = Dataset(np.arange(6.0)[:, None], [0, 1, 2, 10, 11, 90], "regression")
    fit = GradientBoosting(1, 3, 1, "huber", huber_delta=2).fit(train)
    assert [round_of(fit, number).threshold for number in (1, 2, 3)] == [2, 2, 2]
    assert round_of(fit, 1).residuals.tolist() == [-2, -2, -2, 2, 2, 2]
    assert fit.resized(1).predict(train) == pytest.approx([1] * 3 + [11 + 1 / 3] * 3)
    assert "δ 2" in fit.model.describe(train)
    assert "δ" not in fit.model.changed(loss="squared").describe(train)
