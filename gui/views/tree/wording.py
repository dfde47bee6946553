"""A tree's nodes and steps in words, and its impurities as formulas."""

import numpy as np

from engine.common.arrays import Floats
from engine.common.wording import counted
from engine.data.costs import Costs
from engine.data.dataset import Schema
from engine.one_tree.nodes import Group, TreeNodes
from engine.one_tree.sizes import SizeCurve
from engine.trees.impurity import ENTROPY, GINI, SQUARED_ERROR
from gui.plots import short_number
from gui.plots.formula import Piece, typeset

IMPURITIES = {GINI: "Gini", ENTROPY: "entropy", SQUARED_ERROR: "MSE"}
MEANINGS = {
    GINI: "Gini is the chance that two cases drawn at random from a node differ in class. A pure node has 0.",
    ENTROPY: "Entropy is the uncertainty about the class of a case in a node, in bits. A pure node has 0.",
    SQUARED_ERROR: "A leaf predicts its cases' mean. Its MSE is their mean squared distance from that.",
}
_MOST_TERMS = 3


def leaves(count: float) -> str:
    return f"{count:,.0f} {'leaf' if round(count) == 1 else 'leaves'}"


def brief(value: float) -> str:
    return short_number(value, 3)


def impurity_name(nodes: TreeNodes) -> str:
    return IMPURITIES[nodes.grown.criterion]


def telling_scores(curve: SizeCurve) -> tuple[str, Floats]:
    """Those on the validation cases, if there are any, after the name of their part."""
    return ("validation", curve.validation) if len(curve.validation) else ("training", curve.train)


def class_of(group: Group, costs: Costs) -> int:
    return int(costs.classes(group.prediction[:, None])[0])


def answer(group: Group, schema: Schema, costs: Costs) -> str:
    """What it predicts as a leaf."""
    return schema.class_names[class_of(group, costs)] if schema.classes else short_number(group.mean)


def group_lines(group: Group, schema: Schema, impurity: str) -> list[str]:
    """For a readout."""
    commonest = np.argsort(-group.counts, kind="stable")[:5]
    counts = [f"{schema.class_names[at]}  {group.counts[at]:,}" for at in commonest if group.counts[at]]
    outcome = counts or [f"mean {schema.target}  {short_number(group.mean, 6)}"]
    return [counted(group.cases, "case"), *outcome, f"{impurity}  {short_number(group.impurity)}"]


def impurity_formula(group: Group, nodes: TreeNodes) -> list[Piece]:
    """Weights stand where counts would; without any, they are the counts."""
    criterion = nodes.grown.criterion
    fields = {"n": short_number(group.weight), "result": short_number(group.impurity)}
    if criterion == SQUARED_ERROR:
        centre = f"{'+' if group.mean < 0 else '−'} {short_number(abs(group.mean))}"
        squares = short_number(group.impurity * group.weight)
        total = "Σ $w " if nodes.train.is_weighted else "Σ"
        template = f"MSE = {total}" + "($y {centre})² / {n} = {squares} / {n} = *{result}*"
        return typeset(template, centre=centre, squares=squares, **fields)
    weights = np.where(group.counts, group.shares * group.weight, 0)
    shows_zero = criterion == GINI and len(weights) == 2
    shares = [f"{short_number(weight)}/{{n}}" for weight in weights.tolist() if weight or shows_zero]
    if criterion == GINI:
        start, terms = "Gini = 1", [f"({share})²" for share in shares]
    else:
        start, terms = "entropy =", [f"{share} log_2 {share}" for share in shares]
    terms = terms if len(terms) <= _MOST_TERMS else [*terms[: _MOST_TERMS - 1], "…"]
    return typeset(" − ".join([start, *terms]) + " = *{result}*", **fields)
