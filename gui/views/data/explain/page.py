"""The Explain page: one case on a map, its values, and the waterfall from the base value to its prediction."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.display import options
from engine.ensembles.explaining import why_no_values
from gui.plots import Legend, short_number
from gui.state import Session
from gui.views.case_clicks import explain_case
from gui.views.data.explain.case_map import CaseMap
from gui.views.data.explain.case_values import CaseValues
from gui.views.data.explain.frame import CaseFrame, chosen_model
from gui.views.data.explain.waterfall_chart import WaterfallChart
from gui.views.data.explain.wording import link_text, prediction_name, show_prediction
from gui.views.feature_pickers import FeaturePickers
from gui.views.models import model_titles
from gui.widgets import Button, Card, Figure, Picker, ToolButton, leave_out, theme
from gui.widgets.labels import CENTRE, Label, ValueField, literal, muted_line, prose
from gui.widgets.layouts import column, holding, let_shrink, nest, row


class ExplainPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.frame: CaseFrame | None = None
        self.values = CaseValues(session)
        left = column((self._map_card(), 11), (self.values, 9))
        self.setLayout(row((left, 3), (self._waterfall_card(), 5)))
        leave_out(self.hint, self.features, self.legend, self.values)
        self.waterfall.feature_picked.connect(self.values.bring_up)

    def show_frame(self, frame: CaseFrame) -> None:
        earlier, self.frame, case = self.frame, frame, frame.case
        colour = theme.current().models[frame.fit.model.key]
        self.map.set_scene(frame.scene)
        self.map.set_case(case, colour)
        self.map.set_predictions(frame.map)
        self.legend.set_scene(frame.scene)
        self.features.set_grid(frame.scene.grid)
        is_same_subject = earlier is not None and _subject(earlier) == _subject(frame)
        if not is_same_subject:  # only then, so that no control moves from under the hand
            count = len(case.values)
            self.values.put_in_order(frame.waterfall.leading(count) if frame.waterfall else [*range(count)])
        self.values.show_case(frame.fit.train, case)
        self._show_choices(frame)
        self._show_prediction(frame, colour)
        self.waterfall.setVisible(frame.waterfall is not None)
        self.link.setVisible(frame.waterfall is not None)
        self.reason.setVisible(frame.waterfall is None)
        self.reason.setText(why_no_values(frame.fit.members))
        if frame.waterfall:
            is_moving = self._session.is_dragging or bool(case.changed)
            self.waterfall.set_waterfall(frame.waterfall, is_moving and is_same_subject)
            self.link.setText(link_text(frame.waterfall, frame.predictions[0], self.waterfall.axis_width))

    def _map_card(self) -> Card:
        look, card = theme.current(), Card(margin=(10, 8, 6, 6))
        self.map, self.legend = CaseMap(self._session), Legend()
        self.features = FeaturePickers(self._session, "Partial dependence:", "case's map")
        self.part = Picker("Part that the case is in", on_pick=self._pick_part, small=True)
        self.row_field = ValueField("Row to explain", 50 if look.is_brief else 72)
        steps = [
            ToolButton(f"{way} case", sign, partial(self._step, step), f"Explain the {way.lower()} row.")
            for way, sign, step in (("Previous", "←", -1), ("Next", "→", 1))
        ]
        self.hint = muted_line()
        nest(card.heading, row(self.part, self.row_field, *steps, None, spacing=4), 1)
        if look.is_brief:  # the other controls are left out, but the ring can still be dragged
            card.heading.addWidget(self.values.reset)
        card.body.addWidget(self.hint)
        card.add_figure(self.map, 1, self._case_title, self.map.kind, legend=self.legend)
        card.add(self.legend, row(self.features, None))
        let_shrink(card)
        self.row_field.editingFinished.connect(self._read_row)
        return card

    def _waterfall_card(self) -> Card:
        look, choose = theme.current(), self._session.set_option
        card = Card("" if look.is_brief else "Why this prediction")
        self.waterfall = WaterfallChart()
        self.model = Picker("Model to explain", on_pick=partial(choose, options.EXPLAIN_MODEL), small=True)
        self.label = Picker("Class to explain", on_pick=partial(choose, options.EXPLAIN_CLASS), small=True)
        self.prediction = Label("", "figure", bold=True, name="The case's prediction")
        self.caption = muted_line(name="What is predicted")
        self.caption.setContentsMargins(0, look.pixels(3 if look.is_brief else 6), 0, 0)
        self.link = prose(name="From the sum to the prediction")
        self.reason = Label(colour=look.muted, wrap=True, align=CENTRE, name="Why there is no waterfall")
        self.reason.setMargin(look.pixels(60))
        self.reason.hide()
        scores = holding(row(self.prediction, (self.caption, 1), spacing=8))
        scores.setFixedHeight(look.pixels(22 if look.is_brief else 30))
        (card.heading if look.is_brief else card.body).addWidget(scores, 1)
        nest(card.heading, row(self.label, self.model))
        card.add((column((self.waterfall, 1), (self.reason, 1), self.link, spacing=4), 1))
        Figure(self.waterfall, self._case_title, self._model_title, self._link_on_one_line, self._outcomes)
        let_shrink(card)
        return card

    def _show_choices(self, frame: CaseFrame) -> None:
        session, case, names = self._session, frame.case, frame.fit.schema.class_names
        self.model.offer(model_titles(session.experiment) | options.EXPLAINED_TREES, chosen_model(session))
        self.label.setVisible(len(names) > 2)
        self.label.offer({name: f"for {name}" for name in names}, names[frame.output] if names else "")
        in_use, parts = {"training", *frame.fit.run.datasets}, options.EXPLAIN_PART.labels
        self.part.offer({part: text for part, text in parts.items() if part in in_use}, case.part)
        if not self.row_field.isModified():
            self.row_field.setText(str(case.row_number))
        if (asked := session.option(options.EXPLAIN_ROW)) in (0, case.row_number):
            self.hint.set_colour(theme.current().muted)
            self.hint.say("", "Click a point to explain it, or drag the ring.")
        else:
            self.hint.set_colour(theme.current().warning)
            self.hint.say(f"Row {asked:,} is sealed or unused, so this is another.")

    def _show_prediction(self, frame: CaseFrame, colour: str) -> None:
        schema = frame.fit.schema
        self.prediction.setText(show_prediction(schema, frame.predictions[0]))
        self.prediction.set_colour(colour)
        name = prediction_name(schema, frame.output)
        self.caption.setText(f"{name}  ·  {self._outcomes()}  ·  {frame.size}")

    def _outcomes(self) -> str:
        if (frame := self.frame) is None:
            return ""
        schema, case = frame.fit.schema, frame.case
        outcome = case.cases.outcome[case.index]
        observed = schema.class_names[int(outcome)] if schema.classes else show_prediction(schema, outcome)
        if (exposure := case.cases.exposure) is not None:
            count, span = short_number(case.cases.observed[case.index]), short_number(exposure[case.index])
            observed = f"{count} in {span} {schema.exposure}"
        before = f"{show_prediction(schema, frame.predictions[1])} before the changes  ·  "
        return before * bool(case.changed) + f"observed: {observed}"

    def _case_title(self) -> str:
        if (frame := self.frame) is None:
            return ""
        changes = ", with changed values" * bool(frame.case.changed)
        return f"{frame.case.part.capitalize()} row {frame.case.row_number:,}{changes}"

    def _model_title(self) -> str:
        return f"{self.frame.fit.title}, {self.frame.size}" if self.frame else ""

    def _link_on_one_line(self) -> str:
        return self.link.text().replace(".\n", "  ·  ")

    def _step(self, step: int) -> None:
        if self.frame:
            explain_case(self._session, self.frame.case.part, self.frame.case.row_after(step))

    def _pick_part(self, part: str) -> None:
        explain_case(self._session, part, 0)

    def _read_row(self) -> None:
        if self.frame is None or not self.row_field.isModified():
            return
        text, case = self.row_field.text(), self.frame.case
        self.row_field.setText(str(case.row_number))
        if (digits := text.replace(",", "").strip()).isdecimal() and len(digits) < 16:
            explain_case(self._session, case.part, int(digits))
        else:
            self._session.problem.emit(f"A row's number is a whole number, not {text!r}.")


def _subject(frame: CaseFrame) -> tuple[object, ...]:
    """What the waterfall's axis measures."""
    scale = frame.waterfall and frame.waterfall.scale
    return frame.case.part, frame.case.row_number, frame.fit.model.key, frame.fit.schema, frame.output, scale


class WayBack(Button):
    """From the Explain page to where its case was clicked."""

    def __init__(self, session: Session) -> None:
        super().__init__("Back", self._go_back, small=True)
        self._session = session

    def follow(self) -> None:
        origin = self._session.option(options.EXPLAIN_FROM)
        self.setVisible(bool(origin) and self._session.option(options.DATA_PAGE) == "explain")
        self.setText(literal(f"← Back to {options.EXPLAIN_FROM.labels[origin]}"))

    def _go_back(self) -> None:
        origin = self._session.option(options.EXPLAIN_FROM)
        is_page = origin in options.DATA_PAGE.labels
        self._session.set_option(options.TAB, "data" if is_page else origin)
        page = origin if is_page else options.DATA_PAGE.default
        self._session.set_options({options.DATA_PAGE: page, options.EXPLAIN_FROM: ""})
