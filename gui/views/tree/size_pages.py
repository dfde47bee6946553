"""Growing and pruning: the tree's scores against its size, and the present step in words."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QBoxLayout

from engine.common.arrays import as_floats
from engine.common.wording import counted
from engine.display import options
from engine.one_tree.shown import ShownTree
from engine.one_tree.sizes import AlphaChoice
from gui.plots import ChartAxis, ChartSpec, LabelsAt, LabelsInMargin, LineChart, round_up, whole_ticks
from gui.plots.chart_parts import DASHED, Band, Mark, Part, Segments, Stroke
from gui.state import Session, track_of
from gui.views.score_axis import score_axis
from gui.views.tree.page import ShownTreePage
from gui.views.tree.pictures import Illustrator, TreePicture
from gui.views.tree.wording import MEANINGS, answer, brief, impurity_name, leaves, telling_scores
from gui.widgets import Card, Chip, column, leave_out, let_shrink, nest, prose, row, scrolling, set_tip, theme

_FEW_LEAVES = 16  # more get a logarithmic axis, since the first splits matter most


@dataclass(frozen=True, eq=False)
class _Step:
    spec: ChartSpec
    title: str
    paragraphs: list[str]
    hint: str = ""


class _SizePage(ShownTreePage):
    def __init__(self, session: Session, chart_name: str) -> None:
        super().__init__(session)
        self._leaves = np.ones(1, np.int64)
        self.chart, chart_card = LineChart(chart_name), Card(margin=(10, 6, 6, 4))
        self.card = Card(" ", name="This step")
        self.paragraphs = [prose() for _ in range(3)]
        self.hint = prose("", "small", theme.current().muted)
        words = scrolling("This step in words", column(*self.paragraphs, None, self.hint, spacing=6))
        let_shrink(words)
        chart_card.add_figure(self.chart, 1, self.card.title)
        self.card.body.addWidget(words, 1)
        self.chart.on_drag(self._go_to)
        self.setLayout(row((chart_card, 3), (self.card, 2)))
        leave_out(self.card)
        self._choices: QBoxLayout = self.card.body
        if theme.current().is_brief:  # the step's title and buttons stay
            chart_card.heading.addWidget(self.card.title, 1)
            self._choices = chart_card.heading

    def show_tree(self, shown: ShownTree, gathered: _Step) -> None:
        self._leaves, spec = shown.curve.leaves, gathered.spec
        if self.session.is_dragging and self.chart.spec.y.name == spec.y.name:
            spec = replace(spec, y=self.chart.spec.y)
        self.chart.set_spec(replace(spec, hover=self.chart.hover_nearest))
        self.card.title.setText(gathered.title)
        set_tip(self.card.title, gathered.title)  # a category's rule can be too long for the line
        for label, text in zip(self.paragraphs, [*gathered.paragraphs, ""], strict=False):
            label.show_text(text)
        self.hint.say("", gathered.hint)

    def _go_to(self, x: float, y: float) -> None:
        track_of(self.session).move_to(int(np.abs(self._leaves - x).argmin()))


class GrowPage(_SizePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Error by size")

    @staticmethod
    def gather(shown: ShownTree, illustrators: list[Illustrator]) -> _Step:
        curve = shown.curve
        if shown.kept is not shown.greedy:  # the two trees' curves end in different places
            name, other = ("your", shown.kept) if shown.study is shown.greedy else ("greedy", shown.greedy)
            sizes, (_, scores) = as_floats(other.growth.leaves), telling_scores(other.growth)
            stroke = Stroke(f"{name} tree", sizes, scores, theme.current().muted, 1.4, DASHED)
            spec = replace(_chart(shown, [stroke]), labels=LabelsAt(0.5))
        elif len(curve.validation) > 1:
            best = int(curve.validation.argmin())
            place = curve.leaves[best], curve.validation[best]
            spec = _chart(shown, [Mark(_best_word(shown), *place, _colour(shown), is_hollow=True, radius=4)])
        else:
            spec = _chart(shown, [])
        has_next = shown.position < shown.last
        fade_from = float(curve.leaves[shown.position]) if has_next else None
        title, text = _growth_words(shown)
        hint = "Press → for the next split. " * has_next + "Click a node to try other splits."
        more = _rival_words(shown) or MEANINGS[shown.grown.criterion] * (shown.position <= 1)
        return _Step(replace(spec, fade_from=fade_from), title, [text, more], hint)


class PrunePage(_SizePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Pruning curves")
        self._tips = {
            "best": "Prune to the size that scores best in cross-validation.",
            "one_error": "Prune to the smallest tree that scores within one standard error of the best.",
        }
        self.chips = {
            value: Chip(text, partial(session.set_option, options.TREE_LINKS, value))
            for value, text in (("best", "Lowest score"), ("one_error", "One-standard-error rule"))
        }
        self.hint.hide()
        nest(self._choices, row(*self.chips.values(), None, spacing=4))

    @staticmethod
    def picture(shown: ShownTree, illustrator: Illustrator) -> TreePicture:
        return illustrator.pruning(shown.fit, shown.latest)

    @staticmethod
    def gather(shown: ShownTree, illustrators: list[Illustrator]) -> _Step:
        choice, curve = shown.study.choice, shown.curve
        spec = _chart(shown, _choice_parts(shown, choice) if choice else [])
        if choice:  # the smallest trees would squash the part that decides
            deciding = max([*choice.upper[: choice.within_one_error + 1], *curve.validation[:1], 0])
            top = min(spec.y.range[1], round_up(1.5 * deciding)) if deciding else spec.y.range[1]
            spec = replace(spec, y=replace(spec.y, range=(0, top)))
        now = Segments((float(curve.leaves[shown.position]),) * 2, (-np.inf, np.inf), theme.current().faint)
        title, text = _pruning_words(shown)
        paragraphs = [text, _choice_words(shown), _stopping_words(shown)]
        return _Step(replace(spec, marks=[now, *spec.marks]), title, paragraphs)

    def show_tree(self, shown: ShownTree, gathered: _Step) -> None:
        super().show_tree(shown, gathered)
        self.chips["best"].setText(f"{_best_word(shown).capitalize()} score")
        choice = shown.study.choice
        places = {"best": choice.best, "one_error": choice.within_one_error} if choice else {}
        for value, chip in self.chips.items():
            chip.setEnabled(bool(choice))
            chip.setChecked(places.get(value) == shown.position)
            set_tip(chip, self._tips[value] if choice else _choice_words(shown))


def _best_word(shown: ShownTree) -> str:
    return "highest" if shown.experiment.chosen_metric.is_complement else "lowest"


def _colour(shown: ShownTree) -> str:
    look = theme.current()  # in a hall the tree's grey would be too near the training curve's
    return look.text if look.is_presenting else look.models[shown.fit.model.key]


def _chart(shown: ShownTree, more: list[Part]) -> ChartSpec:
    curve, order = shown.curve, -1 if shown.is_pruning else 1
    sizes, is_few = as_floats(curve.leaves[::order]), len(curve.leaves) <= _FEW_LEAVES
    strokes = [Stroke("training", sizes, curve.train[::order], theme.current().faint, 1.6, dotted=is_few)]
    if len(curve.validation):
        scores = curve.validation[::order]
        strokes.append(Stroke("validation", sizes, scores, _colour(shown), 2.2, dotted=is_few))
    lines = [*strokes, *(part for part in more if isinstance(part, Stroke))]
    most = max(2, *(line.x[-1] for line in lines))
    x = ChartAxis("leaves", (1, most), whole_ticks, "linear" if most <= _FEW_LEAVES else "log", leaves)
    top = round_up(1.02 * max(line.y.max() for line in lines) or 1)
    y = score_axis(shown.experiment.chosen_metric, shown.fit.schema.target, (0, top))
    now = [(stroke.y[::order][shown.position], stroke.colour) for stroke in strokes]
    marks = [Mark("", curve.leaves[shown.position], score, colour, radius=5) for score, colour in now]
    labels = LabelsInMargin("cross-validation" if shown.is_pruning else "validation")
    return ChartSpec(x, y, [*strokes, *more], marks, labels)


def _choice_parts(shown: ShownTree, choice: AlphaChoice) -> list[Part]:
    colour, sizes = theme.current().warning, as_floats(shown.curve.leaves)
    limit, chosen = choice.upper[choice.best], (choice.best, choice.within_one_error)
    bound = "highest − 1 SE" if shown.experiment.chosen_metric.is_complement else "lowest + 1 SE"
    return [
        Band(sizes, choice.lower, choice.upper, colour),
        Stroke(bound, sizes[::-1], np.full(len(sizes), limit), colour, 1, DASHED),
        Stroke("cross-validation", sizes[::-1], choice.scores[::-1], colour, 2),
        *(Mark("", sizes[at], choice.scores[at], colour, True) for at in chosen),
    ]


def _growth_words(shown: ShownTree) -> tuple[str, str]:
    nodes, node, name = shown.study.nodes, shown.latest, impurity_name(shown.study.nodes)
    is_pure = not nodes.impurity[~shown.grown.is_split].any()
    end = "Every leaf is pure." if is_pure else "No leaf can be split further, within the limits."
    end = f" {end}" * (shown.position == shown.last)
    if node is None:
        root = nodes.group(0)
        called = answer(root, nodes.fit.schema, shown.experiment.costs)
        whole = f"One leaf holds all {counted(root.cases, 'case')} and predicts {called}."
        return "No split yet", f"{whole} Its impurity ({name}) is {brief(root.impurity)}.{end}"
    group, (left, right) = nodes.group(node), map(nodes.group, nodes.tree.children(node))
    before, after = brief(group.impurity), brief(nodes.impurity_after(node))
    change = f"falls from {before} to {after}" if after != before else f"stays at about {after}"
    text = f"Of {counted(group.cases, 'case')}, yes for {left.cases:,} and no for {right.cases:,}."
    text += f" Their impurity ({name}) {change}."
    if shown.grown.path_of(node) in shown.grown.kept_paths:
        text += " This split is yours."
    elif shown.position > 1:
        text += f" Of the {leaves(shown.position)}, this one had most to gain."
    return f"Split {shown.position:,}: {nodes.rule(node).text}?", text + end


def _rival_words(shown: ShownTree) -> str:
    """The two trees at the same size."""
    if shown.kept is shown.greedy:
        return ""
    metric, (part, _) = shown.experiment.chosen_metric, telling_scores(shown.curve)
    curves = (telling_scores(study.growth)[1] for study in (shown.kept, shown.greedy))
    yours, greedy = (metric.show(scores[: shown.position + 1][-1]) for scores in curves)
    start = f"After {counted(shown.position, 'split')}, the {part} {metric.label}"
    return f"{start} is {yours} for your tree and {greedy} for the greedy one."


def _pruning_words(shown: ShownTree) -> tuple[str, str]:
    links, at, nodes = shown.study.fit.links, shown.position, shown.study.nodes
    size = leaves(links.leaves[at])
    title = f"Pruned to {size} at α = {brief(links.alphas[at])}" if at else f"The whole tree: {size}"
    if shown.latest is None:
        return title, "Only the root is left."
    saved, alpha = links.leaves[at] - links.leaves[at + 1], links.alphas[at + 1]
    text = (
        f"The weakest link, “{nodes.rule(shown.latest).text}”, is next. Cutting it adds {brief(alpha * saved)} "
        f"to the tree's {impurity_name(nodes)} and saves {leaves(saved)}: α = {brief(alpha)} a leaf."
    )
    return title, text


def _choice_words(shown: ShownTree) -> str:
    if (choice := shown.study.choice) is None:
        return "There are too few training cases to cross-validate."
    best, small = (
        f"{leaves(shown.curve.leaves[at])} (α = {brief(choice.alphas[at])})"
        for at in (choice.best, choice.within_one_error)
    )
    error = "one standard error (SE)"
    rule = f"No smaller tree is within {error}." if best == small else f"Within {error}: {small}."
    return f"Best on {choice.chosen_on}: {best}. {rule}"


def _stopping_words(shown: ShownTree) -> str:
    """Beside the tree that grew to this size and stopped."""
    if not (shown.position and len(shown.curve.validation)):
        return ""
    scores = shown.curve.validation[shown.position], shown.study.growth.validation[shown.fit.leaf_count - 1]
    pruned, stopped = map(shown.experiment.chosen_metric.show, scores)
    return f"Validation at this size: {pruned} pruned, {stopped} stopped early."
