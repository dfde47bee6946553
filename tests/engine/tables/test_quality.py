import numpy as np

from engine.tables import TableSource, parse_table
from tests.benchmarks.table_quality import side_by_side, split_of


def test_scores_on_categories_and_gaps_are_level_with_scikit_learn():
    random, rows = np.random.default_rng(0), 3000
    trade, age, income = random.integers(12, size=rows), random.normal(size=rows), random.normal(size=rows)
    is_withheld = random.random(rows) < 0.2
    odds = random.normal(0, 1.5, 12)[trade] + age + np.where(is_withheld, 2, income)
    lines = (
        f"trade {trade[at]},{age[at]:.4f},{'?' if is_withheld[at] else f'{income[at]:.4f}'},{'yes' if yes else 'no'}"
        for at, yes in enumerate(random.logistic(size=rows) < odds)
    )
    source = TableSource.guess(parse_table("trade,age,income,y\n" + "\n".join(lines))).with_shares(0.5, 0)
    for ours, theirs in side_by_side(split_of(source), rounds=60, trees=50):
        # About two standard errors of the paired differences. Without the trades, log loss is 0.1 worse.
        assert (ours < theirs + np.array([0.015, 0.02])).all()
