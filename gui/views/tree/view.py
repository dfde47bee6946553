import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.common.cache import cached
from engine.data.source import Split
from engine.display import options
from engine.display.points import points_on
from engine.lab import Lab
from engine.one_tree.shown import ShownTree, page_of, show_tree
from gui.controls.editing.bar import EditBar
from gui.controls.editing.note import EditNote
from gui.controls.editing.tools import is_editing
from gui.plots.map_plot import MapScene
from gui.state import VALIDATION, Session
from gui.state.session import TreeSteps
from gui.state.tracks import TREE_OPTIONS, fresh_trial
from gui.views.case_clicks import CaseClicks
from gui.views.scenes import map_features, map_layers, scene_of
from gui.views.tree.cards import TreeCards
from gui.views.tree.limits import Limits
from gui.views.tree.page import ShownTreePage
from gui.views.tree.pictures import Illustrator, TreePicture
from gui.views.tree.samples_page import SamplesPage
from gui.views.tree.size_pages import GrowPage, PrunePage
from gui.views.tree.split_page import SplitPage
from gui.views.view import LabJob, PagedView
from gui.widgets import Curtain, Pages, column, let_shrink, row, theme

_PAGES: dict[str, type[ShownTreePage]] = {
    "grow": GrowPage,
    "split": SplitPage,
    "prune": PrunePage,
    "samples": SamplesPage,
}
_PATIENCE = 0.15  # seconds. A job is abandoned where it yields, so under a drag a quick one must not


@dataclass(frozen=True, eq=False)
class TreeFrame:
    shown: ShownTree
    illustrators: list[Illustrator]  # of the tree on show, and then of the other samples' trees
    picture: TreePicture | None
    gathered: Any


class TreeView(PagedView):
    shows_ensembles = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.frame: TreeFrame | None = None
        self.pages = Pages(session, options.TREE_PAGE, lambda key: _PAGES[key](session), waits=True)
        self.limits, self.cards = Limits(session), TreeCards(session)
        let_shrink(self.pages)
        tools = row(
            self.pages.switch, EditBar(session), None, (EditNote(session), 9), self.limits, spacing=12
        )
        if theme.current().is_brief:  # the map's key joins the tools
            self.cards.legend.setMinimumWidth(1)
            tools.insertWidget(2, self.cards.key, 1000)
        # The other pages do without their validation scores, but pruning is chosen by held-out cases.
        curtain = Curtain(session, self.pages, lambda page: [VALIDATION] * (page == "prune"))
        self.setLayout(column(tools, (self.cards, 63), (curtain, 37), spacing=6))
        self.cards.plots.diagram.node_toggled.connect(self._choose_node)
        self.cards.plots.map.on_drag(self._drag_on_map)
        CaseClicks(self.cards.plots.map, session, options.SHOWN_TREE, _is_map_taken)
        session.changed.connect(self._make_room)
        session.split_changed.connect(self._make_room)
        self._make_room()

    @property
    def subject(self) -> str:
        if self.frame is None:
            return ""
        fit = self.frame.shown.study.fit
        return f"{fit.title}: {fit.model.describe(fit.train)}."

    def job(self) -> LabJob:
        session, earlier = self.session, self.frame
        experiment, features, layers = session.experiment, map_features(session), map_layers(session)
        stored = session.stored((*TREE_OPTIONS, *options.TREE_TRIAL))
        self.pages.offer([page_of(experiment, stored), *_PAGES])  # until one is chosen, the first is on show

        is_unscored = VALIDATION.is_hidden(session)

        def frames(lab: Lab) -> Iterator[TreeFrame | float]:
            split, start = lab.split(experiment), time.perf_counter()
            known = (earlier.shown.greedy, earlier.shown.kept) if earlier else ()
            steps = show_tree(experiment, _without_validation(split) if is_unscored else split, stored, known)
            try:
                while True:
                    share = next(steps)
                    if time.perf_counter() - start > _PATIENCE:
                        yield share
            except StopIteration as end:
                shown = end.value
            _ = shown.curve, shown.depth  # slow on a large table, so not left to the window's thread
            scene = scene_of(split, _map_features(shown, split, features), experiment.costs, layers)
            illustrators, page = _illustrators(shown, scene, earlier), _PAGES[shown.page]
            picture = None if page is SamplesPage else page.picture(shown, illustrators[0])
            yield TreeFrame(shown, illustrators, picture, page.gather(shown, illustrators))

        return frames

    def show_result(self, result: TreeFrame) -> None:
        self.frame, shown = result, result.shown
        self.cards.setVisible(result.picture is not None)
        self._make_room()
        if result.picture:
            self.cards.show_tree(shown, result.picture)
        self.pages.show_page(shown.page).show_tree(shown, result.gathered)
        self.session.set_tree_steps(TreeSteps(shown.is_pruning, shown.position, shown.last))
        self.progressed.emit(1)

    def _choose_node(self, node: int) -> None:
        if self.frame and node >= 0:
            shown = self.frame.shown
            values = fresh_trial()
            values |= {options.TREE_NODE: shown.grown.path_of(node), options.TREE_PAGE: "split"}
            if shown.is_pruning:
                values[options.TREE_STEP] = max(shown.splits_to_show(node), shown.fit.leaf_count - 1)
            self.session.set_options(values)

    def _drag_on_map(self, x: float, y: float) -> None:
        page = self.pages.currentWidget()
        if self.frame and isinstance(page, SplitPage) and not is_editing(self.session):
            axes = self.frame.illustrators[0].scene.grid.axes
            page.drag_on_map({axis.index: place for axis, place in zip(axes, (x, y), strict=False)})

    def _make_room(self) -> None:
        """The open editing tools need the room."""
        self.limits.setHidden(is_open := is_editing(self.session))
        self.cards.key.setHidden(self.cards.isHidden() or (is_open and theme.current().is_brief))


@cached
def _without_validation(split: Split) -> Split:
    return replace(split, validation=split.validation.take(slice(0)))


def _is_map_taken(session: Session) -> bool:
    """While a split is being chosen, a press on the map moves it."""
    return is_editing(session) or session.option(options.TREE_PAGE) == "split"


def _map_features(shown: ShownTree, split: Split, chosen: tuple[str, ...]) -> tuple[str, ...]:
    """The user's, or else the first that the tree asks about. One that is being tried is always there."""
    names = split.schema.feature_names
    if len(names) <= 2:
        return chosen
    grown = shown.greedy.fit.grown
    asked = [names[index] for index in grown.nodes["feature"][grown.best_first[:50]].tolist()]
    features = list(dict.fromkeys(name for name in (*chosen, *asked) if name in names))[:2]
    if shown.page == "split" and shown.trial and shown.trial.split.feature not in features:
        features = [shown.trial.split.feature, *features[:1]]
    return tuple(features)


def _illustrators(shown: ShownTree, scene: MapScene, earlier: TreeFrame | None) -> list[Illustrator]:
    trees = shown.study.samples if shown.page == "samples" else [shown.study.nodes]
    known = earlier.illustrators if earlier else []
    if known and known[0].scene is scene and [each.nodes for each in known] == trees:
        return known
    unmarked = np.empty(0, np.int64)  # the flipped labels and the outliers are those of the first sample
    plain = replace(scene, validation=None, flipped=unmarked, planted=unmarked)
    scenes = [scene, *(replace(plain, train=points_on(scene.grid, nodes.train)) for nodes in trees[1:])]
    return [Illustrator(nodes, each) for nodes, each in zip(trees, scenes, strict=True)]
