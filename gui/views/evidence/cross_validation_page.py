"""Repeated cross-validation: would other cases pick another winner?"""

import math
from functools import partial

import numpy as np

from engine.common.wording import counted
from engine.display.options import EVIDENCE_CROSS_VALIDATE, EVIDENCE_REPEATS
from engine.evidence.choosing.candidates import Candidate
from engine.evidence.choosing.contenders import comparable
from engine.evidence.choosing.cross_validation import CrossValidation, cross_validate
from gui.plots import ChartAxis, ChartSpec, Hover, LineChart, Plot, no_ticks, round_up, whole_ticks
from gui.plots.chart_parts import Annotation, Bars, Mark, Part, Segments
from gui.state import Session
from gui.views.evidence.page import EvidencePage, card_of
from gui.views.score_axis import exact_score, score_axis
from gui.views.view import LabJob
from gui.widgets import Button, Card, Label, OptionPicker, column, leave_out, muted_label, row, set_tip, theme

_FEWEST_LANES, _MOST_ROOMY_LANES = 4, 14


class CrossValidationPage(EvidencePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.study: CrossValidation | None = None
        self.repeats = OptionPicker(session, EVIDENCE_REPEATS, "Repeats", small=False)
        tip = "Refit every candidate on each fold."
        self.button = Button(
            "Cross-validate", partial(session.toggle, EVIDENCE_CROSS_VALIDATE), tip, primary=True
        )
        self.wins, self.scores = LineChart("Folds won"), LineChart("Scores on each fold")
        self.summary, self.method = Label(wrap=True), muted_label(wrap=True)
        words = Card("How often does the winner change?")
        words.add(self.summary, self.method)
        scores = card_of("Every fold's score; a filled dot won its fold", self.scores)
        self.tools.setLayout(row(None, self.repeats, self.button))
        self.setLayout(column(words, (row((card_of("Wins", self.wins), 2), (scores, 3)), 1)))
        leave_out(words.title, self.method)
        self.button.setMinimumWidth(theme.current().pixels(120))

    def job(self) -> LabJob:
        session, experiment, candidates = self.session, self.session.experiment, self._candidates()
        repeats, is_on = session.option(EVIDENCE_REPEATS), session.option(EVIDENCE_CROSS_VALIDATE)
        return lambda lab: cross_validate(
            experiment, lab.split(experiment), candidates, repeats, may_fit=is_on
        )

    def show_result(self, result: CrossValidation) -> None:
        self.study, is_on = result, self.session.option(EVIDENCE_CROSS_VALIDATE)
        target = self.session.split.schema.target if self.session.split else ""
        self.wins.set_spec(_wins_chart(result))
        self.scores.set_spec(_scores_chart(result, target, self.scores))
        self.repeats.setEnabled(result.can_repeat)
        set_tip(self.repeats, "" if result.can_repeat else "Time order leaves nothing to repeat.")
        is_under_way = 0 < result.progress < 1
        self.button.setText("Stop" if is_on else "Continue" if is_under_way else "Cross-validate")
        self.button.setEnabled(is_on or result.progress < 1)
        fits = counted(result.planned * len(result.candidates), "fit")
        waiting = f"Press Cross-validate to find out. It takes {fits}."
        so_far = f" That is {len(result.scores)} of the {result.planned} planned." * is_under_way
        self.summary.setText(result.summary + so_far or ("Fitting the first fold…" if is_on else waiting))
        self.method.setText(
            f"{result.method} The test set is left alone. Folds share cases, so wins are no significance test, "
            "and settings that were tuned on these cases keep some of their luck."
        )
        self.progressed.emit(result.progress if is_on else 1.0)
        if is_on and result.progress == 1 and result.asked == self._candidates():
            self.session.set_option(EVIDENCE_CROSS_VALIDATE, False)

    def _candidates(self) -> list[Candidate]:
        return comparable(self.session.experiment, self.session.ledger, self.session.position)


def _lanes(study: CrossValidation) -> ChartAxis:
    """A lane for each candidate, from the top."""
    spare = max(0, _FEWEST_LANES - len(study.candidates)) / 2
    return ChartAxis("", (-len(study.candidates) - spare, spare), no_ticks)


def _lane_at(study: CrossValidation, y: float) -> int:
    return min(max(math.floor(-y), 0), len(study.candidates) - 1)


def _wins_chart(study: CrossValidation) -> ChartSpec:
    def hover(x: float, y: float) -> Hover:
        lane = _lane_at(study, y)
        folds = f"folds won  {study.wins[lane]:.3g} of {len(study.scores)}"
        repeats = [f"whole repeats won  {study.repeat_wins[lane]:.3g}"] * study.can_repeat
        return Hover([study.candidates[lane].title, folds, *repeats])

    parts: list[Part] = []
    depth, lift = (0.5, 10) if len(study.candidates) <= _MOST_ROOMY_LANES else (0.2, 0)
    for lane, (candidate, wins) in enumerate(zip(study.candidates, study.wins, strict=True)):
        colour = theme.current().models[candidate.key]
        parts += [
            Bars((0, wins), (-lane - 0.5, -lane - 0.8), colour),
            Annotation(f"{candidate.title}   {wins:.3g}", 0, -lane - depth, colour, 0, (2, -lift)),
        ]
    folds = ChartAxis("folds won (a tie is shared)", (0, study.planned), whole_ticks)
    return ChartSpec(folds, _lanes(study), parts, hover=hover)


def _scores_chart(study: CrossValidation, target: str, plot: Plot) -> ChartSpec:
    """A fold's dots are joined while it is hovered, since folds differ more than candidates do."""
    look, scores = theme.current(), study.scores
    if not scores.size:
        lanes = _lanes(study)
        hint = Annotation("No fold has been scored yet.", 0.5, sum(lanes.range) / 2, look.muted)
        return ChartSpec(ChartAxis("", (0, 1), no_ticks), lanes, [hint])
    low, high = float(scores.min()), float(scores.max())
    margin = round_up(0.08 * (high - low) or 0.1 * high or 0.1)
    axis = score_axis(study.metric, target, (max(low - margin, -margin / 4), high + margin))
    jitter = 0.3 * (np.arange(len(scores)) * 0.618 % 1)
    heights = -np.arange(len(study.candidates)) - 0.5 - jitter[:, None]

    def hover(x: float, y: float) -> Hover:
        lane, show = _lane_at(study, y), exact_score(study.metric)
        fold = plot.nearest_point(scores[:, lane], heights[:, lane], x, y, math.inf) or 0
        repeat, number = divmod(fold, study.folds_per_repeat)
        xs, ys = scores[fold], heights[fold]
        best = (f"{study.candidates[at].title}  {show(xs[at])}" for at in xs.argsort()[:8])
        heading = f"repeat {repeat + 1}, " * study.can_repeat + f"fold {number + 1}"
        return Hover([heading, *best], [Segments((xs[:-1], xs[1:]), (ys[:-1], ys[1:]), look.muted)])

    parts: list[Part] = []
    wins = study.fold_wins
    for lane, (candidate, mean) in enumerate(zip(study.candidates, study.means, strict=True)):
        colour, label = look.models[candidate.key], f"{candidate.title}: mean {study.metric.show(mean)}"
        dots = zip(scores[:, lane], heights[:, lane], wins[:, lane], strict=True)
        parts += [
            *(Mark("", x, y, colour, not won, 3.5 if won else 2.6) for x, y, won in dots),
            Segments((mean, mean), (-lane - 0.42, -lane - 0.88), look.text, 2),
            Annotation(label, mean, -lane - 0.42, colour, shift=(0, -9)),
        ]
    return ChartSpec(axis, _lanes(study), parts, hover=hover)
