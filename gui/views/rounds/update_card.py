"""The three pictures, with the formula under them."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QSizePolicy

from engine.common.arrays import Floats
from gui.controls.editing.editor import PointEditor
from gui.plots import Legend, Range, short_number
from gui.plots.formula import Formula
from gui.plots.round_map import Marking, RoundMap, StepCurves
from gui.plots.strip import Spot
from gui.state import Session
from gui.views.rounds.explanations.general import Stage
from gui.views.rounds.frame import RoundFrame
from gui.views.rounds.shading import bare_shading, line_colours, step_shading
from gui.views.rounds.tools import Variants
from gui.views.rounds.wording import for_class, prediction_name
from gui.widgets import CENTRE, Card, Figure, Label, Line, leave_out, muted_line, set_tip, theme
from gui.widgets.layouts import column, holding, let_shrink, row

BEFORE, STEP, AFTER = range(3)
_NAMES = "The model so far", "This round's tree", "The new model"
_SCALE_TIP = ". The tree has its own scale, or a late step could not be seen. Hover a place for the sum."


class UpdateCard(Card):
    def __init__(self, session: Session, legend: Legend) -> None:
        super().__init__(margin=(10, 7, 6, 5))
        look = theme.current()
        self.frame: RoundFrame | None = None
        self.maps = [RoundMap(name) for name in _NAMES]
        self.titles = [Label(bold=True) for _ in _NAMES]
        self._captions = [muted_line() for _ in _NAMES]
        self._captions[STEP].setAccessibleName("How the round's tree is drawn")
        self._signs = [Label(sign, "figure", colour=look.muted) for sign in "+="]
        self.rule, self.sum = Formula("The round's formula", 1.75), Formula("The followed case's sum")
        self.note = Line("", "small", name="What the round did", align=CENTRE)
        self.variants = Variants(session)
        lines = row((self.rule, 1), self.variants, margin=(look.pixels(60), 0, 4, 0))
        self.formulas = holding(column(lines, self.sum, self.note, spacing=0))
        self.formulas.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        pictures = row(spacing=2)
        for at, plot in enumerate(self.maps):
            plot.explain_cell = partial(self._explain_cell, at)
            Figure(plot, (self.titles[at], self._captions[at]), plot.kind, legend=legend)
            picture = holding(column(row(self.titles[at], (self._captions[at], 1)), (plot, 1), spacing=0))
            let_shrink(picture)
            pictures.addWidget(picture, 1)
            if at != AFTER:
                pictures.addWidget(self._signs[at])
            if at != STEP:
                PointEditor(plot, session)
        self.body.setSpacing(0)
        self.add((pictures, 1), self.formulas)
        leave_out(self.sum)

    def show_frame(self, frame: RoundFrame) -> None:
        earlier, self.frame = self.frame, frame
        if earlier is None or (earlier.update, earlier.stage) != (frame.update, frame.stage):
            self._show_pictures(frame)
            self._show_titles(frame)
        self._show_rule(frame)
        for plot in self.maps:
            plot.follow(frame.case)
            plot.explain_case = frame.case_lines
        self.sum.set_pieces(frame.explanation.case_line(frame.case), frame.colour)

    def spotlight(self, spot: Spot | None) -> None:
        """While the strip is hovered, only the picture that it asks for stays bright."""
        for at, plot in enumerate(self.maps):
            plot.dim(spot is not None and at != (AFTER if spot[1] or not spot[0] else STEP))

    def _show_rule(self, frame: RoundFrame) -> None:
        round_, explanation, look = frame.round, frame.explanation, theme.current()
        self.rule.set_pieces(explanation.formula(), frame.colour)
        self.variants.show_frame(frame)
        stopped = frame.reached == len(round_.fit) and round_.fit.stopped
        warning = stopped or (explanation.warning() if frame.stage >= Stage.STEP else "")
        note = explanation.stage_note()
        last, name = frame.stop or (round_.number, "")
        past = f"Past the {name}: the model in use ends at round {last:,}. " * (round_.number > last)
        self.note.setText(past + (warning or note))
        self.note.set_colour(look.warning if warning or past else look.muted)
        set_tip(self.note, self.note.text())
        self.note.setHidden(look.is_brief and not (warning or past or frame.stage < Stage.WHOLE))

    def _show_titles(self, frame: RoundFrame) -> None:
        round_, explanation = frame.round, frame.explanation
        counts, name = (round_.earlier, round_.number), explanation.tree_name
        before, after = (explanation.model_title(count) if count else "The start" for count in counts)
        step = f"{name} {round_.number:,}{explanation.signs[0] * (frame.stage >= Stage.STEP)}"
        if not round_.number:
            step = f"No {name.lower()} yet"
        elif frame.stage == Stage.CASES:
            step = f"{explanation.stage_names[0]} for {name.lower()} {round_.number:,}"
        if round_.is_by_class:
            step += for_class(round_, round_.output)
        texts = list(explanation.captions(frame.scene.grid.y_axis is None))
        texts[STEP] = (note := _scale_note(frame)) + texts[STEP]
        if frame.stage < Stage.UPDATE:
            after, texts[AFTER] = f"{after}?", ""
        for at, title in enumerate((before, step, after)):
            self.titles[at].setText(title)
            self._captions[at].setText(texts[at])
        set_tip(self._captions[STEP], texts[STEP] + _SCALE_TIP * bool(note))
        self.titles[STEP].set_colour(frame.colour)
        self._signs[1].setText(explanation.signs[1])

    def _show_pictures(self, frame: RoundFrame) -> None:
        is_curve = frame.scene.grid.y_axis is None
        (self._show_curves if is_curve else self._show_maps)(frame)
        markings = frame.explanation.markings(frame.scene.train.rows, is_curve)
        if frame.stage < Stage.UPDATE:
            markings = markings[BEFORE], markings[STEP], Marking()
        for plot, marking in zip(self.maps, markings, strict=True):
            plot.set_marking(marking)

    def _show_maps(self, frame: RoundFrame) -> None:
        update, scene = frame.update, frame.scene
        step = frame.explanation.tree_picture(update.step)
        pictures = {
            BEFORE: (scene, scene.shading(update.predictions[BEFORE])),
            STEP: (frame.scenes.training_scene, step_shading(frame, step)),
            AFTER: (scene, scene.shading(update.predictions[AFTER])),
        }
        for at, (shown, shading) in pictures.items():
            if _is_revealed(frame, at):
                self.maps[at].show_picture(shown, update.scores[at], shading)
            else:  # with other values, since a map only repaints for new ones
                self.maps[at].show_picture(shown, 0 * update.scores[at], bare_shading(frame, at == STEP))

    def _show_curves(self, frame: RoundFrame) -> None:
        """For classes a booster's curves are scores, since those are what add up."""
        round_, update, scene = frame.round, frame.update, frame.scene
        colours, values, shown = line_colours(frame, len(update.step)), update.predictions, None
        name = "probability" if round_.classes > 2 else prediction_name(round_, 0)
        if round_.classes and not frame.explanation.tree_predicts:
            name, values, shown = "score F", update.scores, _symmetric(1, *update.scores)
        elif not frame.explanation.tree_predicts and not round_.fit.members.start.any():
            scene = frame.scenes.scene_from_zero
        lines = values[BEFORE], frame.explanation.tree_picture(update.step), values[AFTER]
        curves = [StepCurves(each[:, 0], colours, name, shown) for each in lines]
        for at in (BEFORE, AFTER):
            curves[at] = replace(curves[at], probabilities=update.predictions[at][:, 0])
        if round_.is_by_class:
            curves[STEP] = _among_stems(frame)
        for at, each in enumerate(curves):
            if not _is_revealed(frame, at):
                each = replace(each, lines=each.lines[:0], colours=(), dashed=None)
            self.maps[at].show_curves(frame.scenes.training_scene if at == STEP else scene, each)

    def _explain_cell(self, at: int, y: int, x: int) -> list[str]:
        if self.frame is None or (at != BEFORE and self.frame.stage < Stage.UPDATE):
            return []
        round_, update = self.frame.round, self.frame.update
        predicted = update.predictions[at][:, y, x]
        output = round_.output if round_.is_by_class else int(np.abs(predicted).argmax())
        prediction = f"{prediction_name(round_, output)}  {short_number(predicted[output])}"
        if self.frame.explanation.tree_predicts or self.frame.stage < Stage.UPDATE:
            return [prediction] * (at != STEP or round_.number > 0)
        before, step, after = (short_number(scores[output, y, x]) for scores in update.scores)
        working = f"F{for_class(round_, output)}  {before} + {step} = {after}".replace("+ −", "− ")
        is_linked = round_.classes or predicted[output] != update.scores[at][output, y, x]
        return [working, prediction] if at != STEP and is_linked else [working]


def _is_revealed(frame: RoundFrame, picture: int) -> bool:
    if picture == STEP:
        return frame.round.number > 0 and frame.explanation.shows_answers
    return picture == BEFORE or frame.stage >= Stage.UPDATE


def _among_stems(frame: RoundFrame) -> StepCurves:
    """One output's step on an axis of its own, with the cases' stems."""
    round_, explanation, step = frame.round, frame.explanation, frame.update.step[frame.round.output]
    unshrunk = (step[0] - round_.shift) / round_.rate
    full = unshrunk if round_.rate < 1 and round_.number else None
    shown = _symmetric(0, explanation.stems(frame.scene.train.rows), step, unshrunk)
    return StepCurves(step, [frame.colour], explanation.stem_axis, shown, full, "before ν")


def _scale_note(frame: RoundFrame) -> str:
    round_, step = frame.round, frame.update.step
    if frame.explanation.tree_predicts or not round_.number or frame.stage < Stage.STEP:
        return ""
    if frame.scene.grid.y_axis is None:
        return "its own axis;  " if round_.is_by_class else ""
    reach = np.abs(step[round_.output] if round_.is_by_class else step).max()
    return f"not to scale: ±{short_number(reach, 2)};  "


def _symmetric(least: float, *values: Floats) -> Range:
    """It grows and shrinks in steps, so that it holds still over many rounds."""
    reach = max(least, *(float(np.abs(array).max(initial=0)) for array in values)) or 1
    reach = 1.15 * 2.0 ** (np.ceil(2 * np.log2(max(reach, 1e-200)) - 1e-9) / 2)
    return -reach, reach
