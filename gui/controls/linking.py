"""Unlinking a model from the sliders that it shares, and linking it again."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.ensembles.ensemble import Ensemble
from engine.experiment import Experiment
from gui.state import Action, Session
from gui.widgets import Chip, Label, ToolButton, row, set_tip, theme


def is_unlinked(kind: type[Ensemble], experiment: Experiment) -> bool:
    """Whether the model is on show, with a value of its own."""
    values = (getattr(experiment, setting.name) for setting in kind.unlinked_settings.values())
    return kind.key in experiment.models and any(value is not None for value in values)


def short_name(kind: type[Ensemble], field: str) -> str:
    """The setting's symbol, or else the field's one word."""
    return min(kind.field_settings[field].brief_label, field, key=len)


class LinkRow(QWidget):
    """Its `reminder` stands outside the fold, and shows the model's values while it is unlinked."""

    def __init__(self, kind: type[Ensemble], session: Session, unfold: Action) -> None:
        super().__init__()
        self.kind, self._session = kind, session
        colour = theme.current().models[kind.key]
        self._link = Chip("Unlink", self._toggle)
        tip = f"As in the textbook: {self._describe(kind(**kind.textbook_values))}."
        self._textbook = Chip(
            "Textbook", partial(self._set, kind.textbook_values), tip, f"Textbook {kind.title}"
        )
        tip = "Unlinked. Its sliders are under More."
        self.reminder = ToolButton(f"{kind.title}'s own settings", "", unfold, tip)
        self.reminder.setStyleSheet(f"QToolButton {{ color: {colour}; padding: 2px 0; }}")
        self.reminder.setMinimumWidth(1)  # it must not widen the panel
        self.setLayout(row(Label(kind.title, colour=colour), None, self._textbook, self._link, spacing=3))

    def follow(self) -> None:
        kind, experiment = self.kind, self._session.experiment
        model, unlinked = experiment.models.get(kind.key), is_unlinked(kind, experiment)
        self.setEnabled(model is not None)
        set_tip(self, kind.why_unsuitable(experiment.source.task))
        verb = "Link" if unlinked else "Unlink"
        self._link.setText(verb)
        self._link.setAccessibleName(f"{verb} {kind.title}")
        tip = "Let the shared sliders move it again." if unlinked else "Give it sliders of its own."
        set_tip(self._link, tip if model else self.accessibleDescription())
        self._textbook.setChecked(model is not None and model == model.changed(**kind.textbook_values))
        self.reminder.setText(f"{kind.title} {self._describe(model)}" if model else "")

    def _describe(self, model: Ensemble) -> str:
        fields = self.kind.unlinked_settings
        return ", ".join(f"{short_name(self.kind, field)} {getattr(model, field):g}" for field in fields)

    def _toggle(self) -> None:
        kind, experiment = self.kind, self._session.experiment
        present = {field: getattr(experiment.models[kind.key], field) for field in kind.unlinked_settings}
        self._set(dict.fromkeys(present) if is_unlinked(kind, experiment) else present)

    def _set(self, values: dict[str, Any]) -> None:
        self._session.change(**self.kind.unlinked_changes(values))
