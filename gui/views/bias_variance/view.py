from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.data.dataset import Schema
from engine.data.ranges import outcome_range, spread_rows
from engine.data.simulated import Simulated
from engine.display import options
from engine.display.maps import grid_of
from engine.display.points import points_on
from engine.ensembles import MODELS
from engine.evidence.refitting.bias_variance import grow_decompositions
from engine.evidence.refitting.tree_correlation import TreeCorrelation, averaging_model, grow_tree_correlation
from engine.lab import Lab
from gui.plots import round_up, short_number
from gui.plots.legend import Item, draw_sample
from gui.plots.map_plot import truth_pen
from gui.plots.size_map import size_colours
from gui.state import TRUTH, VALIDATION, Secret, Session
from gui.views.bias_variance.correlation_page import CorrelationPage
from gui.views.bias_variance.parts_card import PartsCard, PartsFrame
from gui.views.feature_pickers import FeaturePickers
from gui.views.scenes import map_features
from gui.views.study import StudyView, with_preview
from gui.views.view import LabJob, Needs
from gui.widgets import OptionPicker, holding, leave_out, row, theme

_MOST_POINTS = 500  # the maps are small, and there are eight of them


@dataclass(frozen=True, eq=False)
class ForestFrame:
    study: TreeCorrelation
    schema: Schema
    trees: int  # at the timeline's position
    size: int  # at its end


class BiasVarianceView(StudyView):
    needs: Needs = "validation"

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Refitting", options.BIAS_VARIANCE_PAGE, "Bias and variance key")
        self.frame: PartsFrame | ForestFrame | None = None
        self._tops = 1.0, 1.0
        self.samples = OptionPicker(session, options.BIAS_VARIANCE_SAMPLES, "Training samples")
        tip = "Each point is a validation case, placed by these two features. The fits use every feature."
        self.features = FeaturePickers(session, "Cases by", "error maps", tip)
        self.cards: dict[str, PartsCard] = {}
        self.lay_out(self.samples, self.features)
        leave_out(self.features)

    def secrets_of(self, page: str) -> list[Secret]:
        """Bias is the distance from the truth, where that is known."""
        return [VALIDATION, *[TRUTH] * isinstance(self.session.experiment.source, Simulated)]

    def build_page(self, page: str) -> QWidget:
        if page == "correlation":
            return CorrelationPage(self.session)
        models = [*MODELS.values(), type(self.session.experiment.single_tree)]
        self.cards = {kind.key: PartsCard(kind.key, kind.title, self.session, self.key) for kind in models}
        return holding(row(*((card, 1) for card in self.cards.values())))

    def job(self) -> LabJob:
        experiment, position = self.session.experiment, self.session.position
        samples, go_on, features = self.samples.value, self.go_on, map_features(self.session)

        def parts_frames(lab: Lab) -> Iterator[PartsFrame]:
            split, grow = lab.split(experiment), partial(grow_decompositions, lab, experiment, samples)
            value_range = outcome_range(split.train)
            for study in with_preview(grow, go_on, split.train):
                grid = study.grid or grid_of(split, features)
                points = points_on(grid, study.cases, spread_rows(len(study.cases), _MOST_POINTS))
                yield PartsFrame(study, grid, points, value_range, position)

        def forest_frames(lab: Lab) -> Iterator[ForestFrame]:
            train, size = lab.split(experiment).train, averaging_model(experiment).member_count
            for study in with_preview(partial(grow_tree_correlation, lab, experiment, samples), go_on, train):
                yield ForestFrame(study, train.schema, min(max(1, position), size), size)

        return forest_frames if self.pages.key == "correlation" else parts_frames

    def show_result(self, result: PartsFrame | ForestFrame) -> None:
        schema = result.study.cases.schema if isinstance(result, PartsFrame) else result.schema
        self.frame, keep_scale = result, self.holds_scale(type(result), schema)
        page = self.pages.show_page("parts" if isinstance(result, PartsFrame) else "correlation")
        if isinstance(result, PartsFrame):
            self._show_parts(result, keep_scale)
        else:
            assert isinstance(page, CorrelationPage)
            page.show_study(result.study, result.trees, result.size, bool(schema.classes), keep_scale)
            self.features.hide()
            self.key.set_items(())
        self.note.setText(_note(isinstance(self.session.experiment.source, Simulated), bool(schema.classes)))
        self.show_share(result.study.progress)

    def _show_parts(self, frame: PartsFrame, keep_scale: bool) -> None:
        study = frame.study
        if not keep_scale:
            self._tops = round_up(study.map_top()), round_up(study.error_top())
        for key, card in self.cards.items():
            card.setVisible(key in study.models)
            if key in study.models:
                card.show_frame(frame, *self._tops)
        self.features.set_grid(frame.grid)
        self.features.setVisible(frame.grid.is_partial)
        items: list[Item] = ["maps  0", size_colours(), f"≥ {short_number(self._tops[0], 3)}"]
        self.key.set_items(_line_key(study.has_truth) if frame.grid.y_axis is None else items)


def _note(is_simulated: bool, has_classes: bool) -> str:
    if not is_simulated:
        return (
            "Refitted on resampled training rows. With no known truth, bias and noise cannot be told apart."
        )
    error = "the Brier score, the squared error of probabilities" if has_classes else "the squared error"
    return f"Refitted on fresh training samples. Whatever the metric, what splits into parts is {error}."


def _line_key(has_truth: bool) -> list[Item]:
    look = theme.current()
    one, mean = (look.pen(theme.translucent(look.text, ink), width) for ink, width in ((0.35, 1), (0.7, 2.4)))
    items: list[Item] = [partial(draw_sample, one), "one fit", partial(draw_sample, mean), "their mean"]
    return [*items, partial(draw_sample, truth_pen()), "truth"] if has_truth else items
