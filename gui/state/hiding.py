"""What can be hidden, so that a class guesses before it sees."""

from typing import NamedTuple

from engine.display import options
from engine.display.options import Option
from engine.experiment import Experiment
from engine.settings import STOP_EARLY
from gui.state.session import Session


class Secret(NamedTuple):
    option: Option[bool]
    name: str
    key: str  # on the keyboard

    def is_hidden(self, session: Session) -> bool:
        return session.option(self.option)

    def toggle(self, session: Session) -> None:
        """The truth's layer is off until it is asked for, and revealing the truth asks."""
        is_revealed = self.is_hidden(session)
        layer = {options.TRUE_BOUNDARY: True} if is_revealed and self is TRUTH else {}
        session.set_options({self.option: not is_revealed, **layer})


VALIDATION = Secret(options.HIDE_VALIDATION, "validation", "V")
VERDICT = Secret(options.HIDE_VERDICT, "the verdict", "W")
TRUTH = Secret(options.HIDE_TRUTH, "the truth", "T")
SECRETS = VALIDATION, VERDICT, TRUTH  # in the order in which they are revealed


def hidden_secrets(session: Session) -> list[Secret]:
    return [secret for secret in SECRETS if secret.is_hidden(session)]


def shown_experiment(session: Session) -> Experiment:
    """While validation is hidden the boosters run on, since an early stop would show where its curve turns."""
    experiment = session.experiment
    if not VALIDATION.is_hidden(session):
        return experiment
    rounds = (model.round_setting.name for model in experiment.models.values() if model.round_setting)
    return experiment.changed(**dict.fromkeys(rounds), **{STOP_EARLY.name: False})
