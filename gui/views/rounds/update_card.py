"""The three pictures, with the formula under them."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy

from engine.common.arrays import Floats
from engine.common.wording import counted
from engine.rounds.round import AdaBoostRound, ForestRound, GradientRound
from gui.editing import attach_editor
from gui.plots.formula import Formula
from gui.plots.plot import Range
from gui.plots.round_map import Curves, RoundMap
from gui.plots.strip import Spot
from gui.plots.ticks import short_number
from gui.state.session import Session
from gui.views.rounds.formulas import case_formula, rule_formula
from gui.views.rounds.frame import Frame
from gui.views.rounds.markings import captions, markings
from gui.views.rounds.shading import line_colours, prediction_shading, step_shading
from gui.views.rounds.variants import Variants
from gui.views.rounds.wording import case_lines, for_class, prediction_name, round_note
from gui.widgets import theme
from gui.widgets.basic import Card, Label, Line, column, holding, row, set_tip

BEFORE, STEP, AFTER = range(3)
_NAMES = "The model so far", "This round's tree", "The new model"
_SCALE_TIP = ". The tree has its own scale, or a late step could not be seen. Hover a place for the sum."


class UpdateCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__()
        look = theme.current()
        self.frame: Frame | None = None
        self.maps = [RoundMap(name) for name in _NAMES]
        self.titles = [Label(bold=True) for _ in _NAMES]
        self._captions = [Line("", "small", colour=look.muted) for _ in _NAMES]
        self._captions[STEP].setAccessibleName("How the round's tree is drawn")
        self._signs = [Label(sign, "figure", colour=look.muted) for sign in "+="]
        self.rule, self.sum = Formula("The round's formula", 1.75), Formula("The followed case's sum")
        self.note = Line("", "small")
        self.note.setAccessibleName("What the round did")
        self.note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.variants = Variants(session)
        lines = row((self.rule, 1), self.variants)
        lines.setContentsMargins(look.pixels(60), 0, 4, 0)
        self.formulas = holding(column(lines, self.sum, self.note, spacing=0))
        self.formulas.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        pictures = row(spacing=2)
        for at, plot in enumerate(self.maps):
            plot.explain_cell, plot.explain_case = partial(self._explain_cell, at), self._explain_case
            picture = holding(column(row(self.titles[at], (self._captions[at], 1)), (plot, 1), spacing=0))
            picture.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            self._captions[at].setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            pictures.addWidget(picture, 1)
            if at != AFTER:
                pictures.addWidget(self._signs[at])
        for plot in (self.maps[BEFORE], self.maps[AFTER]):
            attach_editor(plot, session)
        self.body.setContentsMargins(10, 7, 6, 5)
        self.body.setSpacing(0)
        self.body.addLayout(pictures, 1)
        self.body.addWidget(self.formulas)

    def show_frame(self, frame: Frame) -> None:
        is_new, self.frame = self.frame is None or self.frame.update is not frame.update, frame
        round_, is_curve, look = frame.round, frame.scene.grid.up is None, theme.current()
        if is_new:
            (self._show_curves if is_curve else self._show_maps)(frame)
            self._show_titles(frame)
            self.variants.show_frame(frame)
            self.rule.set_pieces(rule_formula(round_), frame.colour)
            note, is_unusual = round_note(round_)
            self.note.setText(note)
            self.note.set_colour(look.warning if is_unusual else look.muted)
            for plot, marking in zip(
                self.maps, markings(round_, frame.scene.train.rows, is_curve), strict=True
            ):
                plot.set_marking(marking)
        for plot in self.maps:
            plot.follow(frame.case)
        self.sum.set_pieces(case_formula(round_, frame.case), frame.colour)

    def spotlight(self, spot: Spot | None) -> None:
        """While the strip is hovered, only the picture that it asks for stays bright."""
        for at, plot in enumerate(self.maps):
            plot.dim(spot is not None and at != (AFTER if spot[1] or not spot[0] else STEP))

    def _show_titles(self, frame: Frame) -> None:
        round_, is_forest = frame.round, isinstance(frame.round, ForestRound)
        before, after = (
            "The start"
            if not count
            else f"Average of {counted(count, 'tree')}"
            if is_forest
            else f"After round {count:,}"
            for count in (round_.earlier, round_.number)
        )
        name = "Learner" if isinstance(round_, AdaBoostRound) else "Tree"
        scale = "" if is_forest else " × να" if isinstance(round_, AdaBoostRound) else " × ν"
        step = f"{name} {round_.number:,}{scale}" if round_.number else f"No {name.lower()} yet"
        if round_.fit.members.trees_per_member > 1:
            step += for_class(round_, round_.output)
        texts = list(captions(round_, frame.scene.grid.up is None))
        texts[STEP] = (note := _scale_note(frame)) + texts[STEP]
        for at, title in enumerate((before, step, after)):
            self.titles[at].setText(title)
            self._captions[at].setText(texts[at])
        set_tip(self._captions[STEP], texts[STEP] + _SCALE_TIP * bool(note))
        self.titles[STEP].set_colour(frame.colour)
        self._signs[1].setText("→" if is_forest else "=")

    def _show_maps(self, frame: Frame) -> None:
        update, scene = frame.update, frame.scene
        self.maps[BEFORE].show_picture(
            scene, update.before, prediction_shading(scene, update.predicted_before)
        )
        self.maps[AFTER].show_picture(scene, update.after, prediction_shading(scene, update.predicted_after))
        entries, table = step_shading(frame.round, scene, update.step)
        table = table if frame.round.number else np.full_like(table, _card_colour())
        self.maps[STEP].show_picture(frame.stage.training_scene, update.step, (entries, table))

    def _show_curves(self, frame: Frame) -> None:
        """A booster's curves are scores, since those are what add up."""
        round_, update, scene = frame.round, frame.update, frame.scene
        colours, is_forest = line_colours(frame, len(update.step)), isinstance(round_, ForestRound)
        ends = (
            (update.predicted_before, update.predicted_after) if is_forest else (update.before, update.after)
        )
        name = "probability" if round_.classes > 2 else prediction_name(round_, 0)
        shown: Range | None = None
        if round_.classes and not is_forest:
            name, shown = "score F", _symmetric(1, *ends, update.step)
        elif isinstance(round_, GradientRound) and round_.model.start == "zero":
            scene = frame.stage.scene_from_zero
        for at, values in zip((BEFORE, AFTER), ends, strict=True):
            self.maps[at].show_curves(scene, Curves(values[:, 0], colours, name, shown))
        lines = update.step[:, 0] if round_.number else update.step[:0, 0]
        step = (
            self._gradient_curves(frame, round_)
            if isinstance(round_, GradientRound)
            else Curves(lines, colours[: len(lines)], name, shown)
        )
        self.maps[STEP].show_curves(frame.stage.training_scene, step)

    def _gradient_curves(self, frame: Frame, round_: GradientRound) -> Curves:
        step = frame.update.step[round_.output]
        is_shrunk = round_.rate < 1 and round_.number > 0
        full = step[0] / round_.rate if is_shrunk else None
        shown = _symmetric(0, round_.residuals[frame.scene.train.rows], step / round_.rate)
        return Curves(step, [frame.colour], "pseudo-residual r", shown, full, "before ν")

    def _explain_case(self, case: int) -> list[str]:
        return case_lines(self.frame.round, case) if self.frame else []

    def _explain_cell(self, at: int, up: int, across: int) -> list[str]:
        if self.frame is None:
            return []
        round_, update = self.frame.round, self.frame.update
        predicted = (update.predicted_before, update.step, update.predicted_after)[at][:, up, across]
        output = round_.output if isinstance(round_, GradientRound) else int(np.abs(predicted).argmax())
        prediction = f"{prediction_name(round_, output)}  {short_number(predicted[output])}"
        if isinstance(round_, ForestRound):
            return [prediction] * (at != STEP or round_.number > 0)
        before, step, after = (
            short_number(own[output, up, across]) for own in (update.before, update.step, update.after)
        )
        whose = for_class(round_, output)
        return [
            f"F{whose}  {before} + {step} = {after}".replace("+ −", "− "),
            *[prediction] * (at != STEP and round_.classes > 0),
        ]


def _scale_note(frame: Frame) -> str:
    round_, step = frame.round, frame.update.step
    if isinstance(round_, ForestRound) or not round_.number:
        return ""
    if frame.scene.grid.up is None:
        return "its own axis;  " * isinstance(round_, GradientRound)
    reach = np.abs(step[round_.output] if isinstance(round_, GradientRound) else step).max()
    return f"not to scale: ±{short_number(reach, 2)};  "


def _card_colour() -> list[int]:
    return list(bytes.fromhex(theme.current().card[1:]))


def _symmetric(least: float, *values: Floats) -> Range:
    """It grows and shrinks in steps, so that it holds still over many rounds."""
    reach = max(least, *(float(np.abs(own).max(initial=0)) for own in values)) or 1
    reach = 1.15 * 2.0 ** (np.ceil(2 * np.log2(max(reach, 1e-200)) - 1e-9) / 2)
    return -reach, reach
