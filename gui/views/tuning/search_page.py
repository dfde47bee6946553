"""The trials of Tune all, model by model."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QWidget

from engine.common.wording import counted
from engine.ensembles import MODELS
from engine.evidence.choosing.tuning import TRIALS, SettingsSearch, SettingsTrial
from engine.experiment import Experiment
from gui.plots import Annotation, ChartAxis, ChartSpec, LineChart, Mark, Part, Range, Segments, no_ticks
from gui.views.models import title_of
from gui.views.score_axis import exact_score
from gui.widgets import CaptionedCard, leave_out, prose, row, theme

_LEAST_SPAN = 0.04  # of the best score, so that a trifling gain looks trifling
_ROWS = ChartAxis("", (0.5 - TRIALS, 0.5), no_ticks)  # the first trial is at the top


class TrialsCard(CaptionedCard):
    def __init__(self, key: str, title: str) -> None:
        self._key, self._colour = key, theme.current().models[key]
        super().__init__(title, self._colour)
        self.plot, self.choice = LineChart(f"{title} trials"), prose(bold=True)
        self.choice.setMinimumHeight(2 * self.choice.fontMetrics().lineSpacing() + 4)
        self.add_figure(self.plot, 1, self.caption, self.choice)
        self.body.addWidget(self.choice)
        leave_out(self.caption)

    def show_search(self, search: SettingsSearch | None, target: str) -> None:
        if search is None or not (trials := search.trials[self._key]):
            hint = Annotation("Press Tune all to search.", 0.5, (1 - TRIALS) / 2, theme.current().faint)
            self.plot.set_spec(ChartSpec(ChartAxis("", (0, 1), no_ticks), _ROWS, [] if search else [hint]))
            self.say("No trials yet")
            self.choice.clear()
            return
        model, show = trials[0].model, exact_score(search.metric)
        x = ChartAxis(f"held-out {search.metric.titled(target)}", _score_range(trials), show=show)
        parts: list[Part] = []
        for at, trial in enumerate(trials):
            score = show(trial.score) + f" at round {trial.members:,}" * model.is_boosted
            score += " (ends at once)" * trial.ends_at_once
            parts += self._row(-at, trial, score, trial is search.best[self._key])
        self.plot.set_spec(ChartSpec(x, _ROWS, parts))
        size = counted(model.member_count, model.member_name)
        self.say(f"Tried at a quick rate, for up to {size}" if model.is_boosted else f"Tried with {size}")
        self.choice.setText(f"{'Best' if search.progress == 1 else 'So far'}: {search.choice_for(self._key)}")

    def _row(self, y: float, trial: SettingsTrial, score: str, is_best: bool) -> list[Part]:
        look = theme.current()
        ink = self._colour if is_best else look.muted
        return [
            Annotation(trial.description, -math.inf, y, look.text if is_best else look.muted, 0, (2, -18)),
            Segments((-math.inf, math.inf), (y, y), look.border),
            Mark("", trial.score, y, ink, is_hollow=not is_best, radius=6 if is_best else 4.5),
            Annotation("best: " * is_best + score, trial.score, y, ink, shift=(0, 17)),
        ]


def _score_range(trials: Sequence[SettingsTrial]) -> Range:
    scores = [trial.score for trial in trials if np.isfinite(trial.score)] or [0]
    low, high = min(scores), max(scores)
    span = max(high - low, _LEAST_SPAN * abs(low)) or 1
    return low - 0.15 * span, low + 1.15 * span


class SearchPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.cards = {key: TrialsCard(key, kind.title) for key, kind in MODELS.items()}
        self.setLayout(row(*((card, 1) for card in self.cards.values())))

    def show_search(self, search: SettingsSearch | None, experiment: Experiment, target: str) -> None:
        for key, card in self.cards.items():
            card.setVisible(key in experiment.models)
            if key in experiment.models:
                card.title.setText(title_of(experiment, key))
                card.show_search(search, target)


def search_note(search: SettingsSearch | None, experiment: Experiment, is_running: bool) -> str:
    if search is None:
        return (
            f"Tune all gives each model up to {TRIALS} trials on the training rows alone, and then moves the "
            "sliders to the best. One undo puts them back."
        )
    scored = f"Scored on {search.scored_on}; lower is better. No validation or test case is used."
    if not search.suits(experiment):
        return f"Other settings have changed since this search. {scored}"
    if search.progress < 1 and not is_running:
        return f"Stopped before the end. {scored}"
    return f"{scored} These quick fits only rank one model's settings: the verdict compares the models."
