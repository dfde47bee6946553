"""What the Explain page shows, gathered on the worker's thread."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass

import numpy as np

from engine.common.arrays import Floats
from engine.display import options
from engine.display.maps import prediction_map
from engine.ensembles.explaining import why_no_values
from engine.ensembles.fit import Fit
from engine.evidence.choosing.early_stopping import ending_of, find_stops
from engine.evidence.explaining.case import Case, case_of
from engine.evidence.explaining.waterfall import Waterfall, output_for, waterfall_of
from engine.lab import Lab
from engine.one_tree.shown import show_tree
from gui.plots.map_plot import MapScene
from gui.state import Session, shown_experiment
from gui.state.tracks import TREE_OPTIONS
from gui.views.models import first_model
from gui.views.scenes import map_features, map_layers, scene_of
from gui.views.view import LabJob


@dataclass(frozen=True, eq=False)
class CaseFrame:
    case: Case
    fit: Fit  # as far as the timeline shows it
    size: str  # such as "12 of 80 rounds"
    output: int
    predictions: tuple[float, float]  # for the case with its changes, and without
    waterfall: Waterfall | None  # None if the model has no Shapley values
    scene: MapScene
    map: Floats


def chosen_model(session: Session, with_trees: bool = True) -> str:
    key, models = session.option(options.EXPLAIN_MODEL), session.experiment.models
    is_on_offer = key in models or (with_trees and key in options.EXPLAINED_TREES)
    return key if is_on_offer else first_model("gradient").key


def case_job(session: Session, earlier: CaseFrame | None) -> LabJob:
    """It yields the share done, and then the frame."""
    experiment, position, key = shown_experiment(session), session.position, chosen_model(session)
    features, layers = map_features(session), map_layers(session) | {options.VALIDATION_POINTS}
    part, row_number = session.option(options.EXPLAIN_PART), session.option(options.EXPLAIN_ROW)
    changes, label = session.option(options.EXPLAIN_CHANGES), session.option(options.EXPLAIN_CLASS)
    tree_options = session.stored(TREE_OPTIONS)

    def whole_fit(lab: Lab) -> Generator[float, None, tuple[Fit, str]]:
        """With its size in words."""
        split = lab.split(experiment)
        if key == options.SHOWN_TREE:
            tree = (yield from show_tree(experiment, split, tree_options)).fit
            return tree, tree.model.describe(split.train)
        model = experiment.models_and_baseline[key]
        for progress in lab.grow(experiment, {key: model}):
            yield min(progress.share, 0.999)
        fit = progress.fits[key]
        if key not in experiment.models:
            return fit, model.describe(split.train)
        stopping = {key: model} if key in experiment.models_stopping_early else {}
        ending = ending_of(experiment, key, (yield from find_stops(experiment, split, stopping)))
        return fit.resized(count := min(ending.round, len(fit))), ending.size_text(count)

    def frames(lab: Lab) -> Iterator[CaseFrame | float]:
        (whole, size), split = (yield from whole_fit(lab)), lab.split(experiment)
        fit = whole.resized(min(position, len(whole))) if key in experiment.models else whole
        case, waterfall = case_of(split, part, row_number, changes), None
        output = output_for(whole, case, label)
        if not why_no_values(whole.members):
            waterfall = yield from waterfall_of(whole, len(fit), case, output)
        changed, original = fit.predictions(np.column_stack([case.values, case.original]))[output]
        scene = scene_of(split, features, experiment.costs, layers)
        shown = earlier and (earlier.scene.grid, earlier.fit.run, len(earlier.fit))
        is_same = shown == (scene.grid, fit.run, len(fit))
        picture = earlier.map if earlier and is_same else prediction_map(fit, scene.grid)
        size = f"{len(fit):,} of " * (len(fit) < len(whole)) + size
        yield CaseFrame(case, fit, size, output, (changed, original), waterfall, scene, picture)

    return frames
