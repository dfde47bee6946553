"""A version of a tree as a map and as boxes, gathered on the worker's thread."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from engine.common.arrays import Flags, Floats
from engine.common.wording import counted
from engine.ensembles.decision_tree import TreeFit
from engine.one_tree.nodes import Group, TreeNodes
from engine.one_tree.shown import sample_map
from engine.one_tree.trials import Trial
from engine.rounds.rules import Rule
from gui.plots import MapScene, short_number, tint
from gui.plots.round_map import Marking
from gui.plots.ticks import shortened
from gui.plots.tree_map import CutLines
from gui.plots.whole_tree import Emphasis, NodeBox
from gui.views.tree.wording import answer, brief, class_of, group_lines, impurity_name
from gui.widgets import theme

_MOST_SPLITS = 130  # in a diagram; the smaller ones are folded away
_LEAF_TINT, _LONGEST_NAME = 0.3, 20


@dataclass(frozen=True, eq=False)
class TreePicture:
    nodes: TreeNodes
    scene: MapScene
    predictions: Floats
    lines: list[CutLines]
    boxes: dict[int, NodeBox]  # a tried split's children are −2 and −1
    is_open: Flags  # the nodes whose own children are in the diagram
    lit: Floats | None = None  # a region, while the pointer is on no node
    sides: tuple[Floats, ...] = ()  # the regions of a tried split's children
    marking: Marking = Marking()  # noqa: RUF009

    def region(self, node: int | None) -> Floats | None:
        if node is None:
            return self.lit
        return self.sides[node] if node < 0 else self.nodes.region(node, self.scene.grid)


class Illustrator:
    """It draws the versions of one grown tree in one scene, and keeps what they share."""

    def __init__(self, nodes: TreeNodes, scene: MapScene) -> None:
        self.nodes, self.scene = nodes, scene
        self._extents, self._lines = nodes.boxes(scene.grid), nodes.cut_lines(scene.grid)
        self._boxes: dict[tuple[int, bool], NodeBox] = {}

    def growing(self, version: TreeFit, latest: int | None) -> TreePicture:
        picture = self._picture(version, version.is_split, latest)
        if latest is not None:
            self._emphasise(picture, [latest], "chosen", theme.current().accent)
        return picture

    def pruning(self, version: TreeFit, link: int | None) -> TreePicture:
        picture = self._picture(version, version.is_split, link)
        if link is not None:
            is_under = self.nodes.tree.holds(link)
            doomed = [node for node in picture.boxes if is_under[node]]
            self._emphasise(picture, doomed, "doomed", theme.current().warning)
            picture.boxes[link] = replace(picture.boxes[link], emphasis="weakest")
        return picture

    def trying(self, version: TreeFit, node: int, trial: Trial | None) -> TreePicture:
        """Unless the version makes this very split, its two children take the place of all under the node."""
        grid, is_made = self.scene.grid, trial is None or (trial.is_trees and version.is_split[node])
        is_split = version.is_split if is_made else version.is_split & ~self.nodes.tree.holds(node)
        picture = self._picture(version, is_split, node)
        picture = replace(picture, lit=picture.region(node) if node else None)
        if trial and not is_made:
            groups = trial.worked.left, trial.worked.right
            picture.boxes[node] = self._split_box(trial.worked.node, trial.rule, (-2, -1), not trial.is_trees)
            for child, group in enumerate(groups, -2):
                picture.boxes[child] = replace(self._leaf_box(group), emphasis="tried")
            predictions = trial.laid_over(picture.predictions, grid)
            picture = replace(picture, predictions=predictions, sides=trial.sides(grid))
        picture.boxes[node] = replace(picture.boxes[node], emphasis="chosen")
        if trial and isinstance(trial.split.left, float):
            ends = self._extents[[node]]
            for at, axis in enumerate(grid.axes):
                if axis.index == trial.cuts.feature:
                    ends[0, at] = trial.split.left
                elif axis.feature.levels and picture.lit is not None and (picture.lit > 1e-9).any():
                    ends[0, at] = np.flatnonzero((picture.lit > 1e-9).any(axis=at))[[0, -1]] + [-0.5, 0.5]
            picture.lines.append(CutLines(ends, theme.current().accent, 3, has_handle=True))
        if trial and node and grid.is_partial:  # other cases lie in its region too
            is_inside = np.isin(self.scene.train.rows, trial.search.rows)
            picture = replace(picture, marking=Marking(np.where(is_inside, 1, 0.3)))
        return picture

    def _picture(self, version: TreeFit, is_split: Flags, in_sight: int | None) -> TreePicture:
        nodes, is_open = self.nodes, is_split.copy()
        if len(sizes := nodes.cases[is_split]) > _MOST_SPLITS:
            is_open &= nodes.cases > np.partition(sizes, -_MOST_SPLITS)[-_MOST_SPLITS]
            path = nodes.tree.path_to(in_sight or 0)
            is_open[path] = is_split[path]
        boxes, waiting = {}, deque([0])
        while waiting:
            node = waiting.popleft()
            if (key := (node, bool(is_open[node]))) not in self._boxes:
                self._boxes[key] = self._box(*key)
            boxes[node] = box = self._boxes[key]
            if is_split[node] and not is_open[node]:
                details = *box.details[1:], "with more splits under it"
                boxes[node] = replace(box, title="…", details=details, is_folded=True)
            waiting.extend(box.children)
        lines = [CutLines(self._lines[is_open], theme.current().muted)]
        return TreePicture(nodes, self.scene, sample_map(version, self.scene.grid), lines, boxes, is_open)

    def _emphasise(self, picture: TreePicture, nodes: list[int], emphasis: Emphasis, colour: str) -> None:
        picture.boxes.update({node: replace(picture.boxes[node], emphasis=emphasis) for node in nodes})
        splits = [node for node in nodes if picture.is_open[node]]
        picture.lines.append(CutLines(self._lines[splits], colour, 3))

    def _box(self, node: int, is_open: bool) -> NodeBox:
        nodes, group = self.nodes, self.nodes.group(node)
        if group.shares.size == 2:  # smoothing can carry a leaf over the threshold
            chance = nodes.predictions[:, node]
            group = replace(group, shares=np.append(1 - chance, chance))
        if not is_open:
            return self._leaf_box(group)
        is_kept = bool(nodes.grown.kept_paths) and nodes.grown.path_of(node) in nodes.grown.kept_paths
        return self._split_box(group, nodes.rule(node), nodes.tree.children(node), is_kept)

    def _leaf_box(self, group: Group) -> NodeBox:
        schema, impurity = self.nodes.fit.schema, impurity_name(self.nodes)
        if schema.classes:
            colour = theme.current().class_colour(class_of(group, self.scene.costs))
        else:
            colour = self.scene.colour_of(group.mean)
        title = answer(group, schema, self.scene.costs)
        return NodeBox(
            title,
            f"{impurity} {brief(group.impurity)}",
            (f"predicts {title}", *group_lines(group, schema, impurity)),
            tint(colour, _LEAF_TINT),
            False,
            counts=tuple(group.counts.tolist()),
            summary=counted(group.cases, "case"),
            share=group.cases / self.nodes.cases[0],
            dot=colour,
        )

    def _split_box(self, group: Group, rule: Rule, children: tuple[int, ...], is_users: bool) -> NodeBox:
        leaf, gaps = self._leaf_box(group), [rule.missing_text] * rule.mentions_missing
        is_long = len(rule.name) > _LONGEST_NAME
        return replace(
            leaf,
            title=f"{shortened(rule.name, _LONGEST_NAME)} {rule.test}" if is_long else rule.text,
            caption=" · ".join([leaf.caption, *gaps, *["yours"] * is_users]),
            details=(rule.text, *rule.level_lines, *gaps, *leaf.details[1:]),
            fill=theme.current().card,
            children=children,
            summary=leaf.summary + f", mean {short_number(group.mean)}" * (not leaf.counts),
        )
