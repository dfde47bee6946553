"""One case's way from the base value to its prediction, at any place on the timeline."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Floats
from engine.common.cache import CACHE
from engine.ensembles.explaining import Scale
from engine.ensembles.fit import Fit
from engine.evidence.explaining.case import Case


@dataclass(frozen=True, eq=False)
class Waterfall:
    case: Case
    fit: Fit  # as far as the timeline shows it
    output: int
    scale: Scale
    bases: Floats  # entry k is for k members, up to the whole model
    history: Floats  # (the same, features)
    original: Floats  # the history of the case as it is in the data

    @property
    def base(self) -> float:
        return float(self.bases[len(self.fit)])

    @property
    def values(self) -> Floats:
        return np.asarray(self.history[len(self.fit)])

    @property
    def total(self) -> float:
        return self.base + float(self.values.sum())

    @property
    def original_total(self) -> float:
        return self.base + float(self.original[len(self.fit)].sum())

    def class_scores(self) -> Floats:
        """What the softmax is given."""
        return self.fit.members.link.constant * self.fit.scores(self.case.values[:, None])[:, 0]

    def leading(self, count: int) -> list[int]:
        """The changed features and the largest, by the whole model on the unchanged case: so no bar changes place."""
        ranked = np.argsort(-np.abs(self.original[-1]), kind="stable")
        chosen = np.argsort(~np.isin(ranked, self.case.changed), kind="stable")[:count]
        return [*map(int, ranked[np.sort(chosen)])]

    def edges(self, features: list[int]) -> Floats:
        """The base, the running total after each of these features, and the total."""
        return np.append(self.base + np.append(0, self.values[features]).cumsum(), self.total)

    def reach(self, features: list[int]) -> tuple[float, float]:
        """The least and the greatest edge anywhere on the timeline, with the changes or without."""
        sums = [
            np.column_stack([0 * self.bases, history[:, features].cumsum(axis=1), history.sum(axis=1)])
            for history in (self.history, self.original)
        ]
        edges = self.bases[:, None] + np.hstack(sums)
        return float(edges.min()), float(edges.max())


def output_for(whole: Fit, case: Case, label: str) -> int:
    """Among several classes, the one with this name, or else the one that the unchanged case is given."""
    names = whole.schema.class_names
    if len(names) <= 2:
        return 0
    return names.index(label) if label in names else int(whole.predictions(case.original[:, None]).argmax())


def waterfall_of(whole: Fit, count: int, case: Case, output: int) -> Generator[float, None, Waterfall]:
    """Yields the share done. All rounds are explained at once and kept, so the timeline only has to look one up."""
    explainer = whole.explainer()
    histories: list[Floats] = []
    for values in (case.original, case.values):
        key = Waterfall, len(whole), output, values.tobytes()
        if (history := CACHE.find(whole.run, key)) is None:
            history = yield from explainer.history(values, output)
            CACHE.put(whole.run, key, history, is_spare=bool(histories))  # a slider leaves many behind
        histories.append(history)
    bases = CACHE.get(whole.run, (Waterfall, len(whole), output), lambda: explainer.bases(output))
    return Waterfall(case, whole.resized(count), output, explainer.scale, bases, histories[1], histories[0])
