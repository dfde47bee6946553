"""The trees that other training samples give, side by side."""

from engine.common.wording import listed
from engine.data.simulated import Simulated
from engine.one_tree.shown import SAMPLES, ShownTree
from gui.controls.editing.editor import PointEditor
from gui.plots.legend import Legend
from gui.state import Session
from gui.views.tree.linked import LinkedPlots
from gui.views.tree.page import ShownTreePage
from gui.views.tree.pictures import Illustrator, TreePicture
from gui.views.tree.wording import leaves, telling_scores
from gui.widgets import CaptionedCard, Line, column, leave_out, row

_FRESH = "fresh samples from the same source"


class _SampleCard(CaptionedCard):
    def __init__(self, number: int, legend: Legend) -> None:
        super().__init__("This sample" if number == 1 else f"Sample {number}")
        self.plots = LinkedPlots(f"Sample {number} map", f"Sample {number} tree")
        self.add_figure(self.plots.map, 4, self.caption, legend=legend)
        self.add_figure(self.plots.diagram, 5, self.caption, legend=legend)


class SamplesPage(ShownTreePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.legend = Legend()
        self.cards = [_SampleCard(at + 1, self.legend) for at in range(SAMPLES)]
        self.note = Line(name="How the samples compare")
        self.note.setContentsMargins(4, 0, 0, 0)
        PointEditor(self.cards[0].plots.map, session)
        cards = row(*((card, 1) for card in self.cards))
        self.setLayout(column(self.note, (cards, 1), self.legend, spacing=2))
        leave_out(self.legend)

    @staticmethod
    def gather(shown: ShownTree, illustrators: list[Illustrator]) -> list[tuple[TreePicture, str]]:
        gathered, metric = [], shown.experiment.chosen_metric
        for illustrator, curve in zip(illustrators, shown.study.sample_curves, strict=True):
            splits = min(shown.position, len(curve.leaves) - 1)
            part, scores = telling_scores(curve)
            picture = illustrator.growing(illustrator.nodes.fit.after_splits(splits), None)
            gathered.append((picture, f"{leaves(splits + 1)} · {metric.show(scores[splits])} {part}"))
        return gathered

    def show_tree(self, shown: ShownTree, gathered: list[tuple[TreePicture, str]]) -> None:
        for card, (picture, score) in zip(self.cards, gathered, strict=True):
            card.plots.show_picture(picture)
            card.caption.setText(score)
        self.legend.set_scene(gathered[0][0].scene)
        is_fresh = isinstance(shown.experiment.source, Simulated)
        origin = _FRESH if is_fresh else "bootstrap samples of the training cases"
        roots = [nodes.rule(0) for nodes in shown.study.samples if nodes.grown.is_split[0]]
        questions, features = len({rule.text for rule in roots}), sorted({rule.name for rule in roots})
        asked = "Their roots ask the same question." * bool(roots)
        if questions > 1:
            asked = f"Their roots ask {questions} different questions, about {listed(features)}."
        self.note.setText(f"The same settings on {origin}. {asked * (shown.position > 0)}")
