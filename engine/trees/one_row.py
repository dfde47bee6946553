"""One row through many trees. `predicting.py` does the opposite, and would need a call for each tree."""

from engine.common.arrays import Floats
from engine.kernels.arithmetic import wide
from engine.kernels.compiled import kernel
from engine.trees.storage import LEAF, Trees, goes_left, is_sparse, leaf_entries


@kernel
def fill_answers(trees: Trees, row: Floats, answers: Floats) -> None:
    """Put each tree's leaf value in `answers`, which is (trees, outputs) of zeros. Levels come as their bins."""
    for tree in range(len(answers)):
        node = trees.roots[tree]
        while trees.nodes[node]["feature"] != LEAF:
            record = trees.nodes[node]
            node = wide(record["left"] + 1 - goes_left(trees, node, row[record["feature"]]))
        if is_sparse(trees):
            for entry in leaf_entries(trees, node):
                answers[tree, trees.value_outputs[entry]] = trees.values[entry, 0]
        else:
            for output in range(answers.shape[1]):
                answers[tree, output] = trees.values[node, output]
