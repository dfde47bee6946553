"""The View menu's entries for focusing on models, and for hiding and revealing."""

from functools import partial

from PySide6.QtCore import QObject

from engine.display.options import FOCUS
from engine.ensembles import MODELS
from gui.state import SECRETS, Session, focus_on
from gui.widgets import Menus


class TeachingKeys(QObject):
    def __init__(self, session: Session, menus: Menus) -> None:
        super().__init__(menus)
        self._session = session
        for number, (key, kind) in enumerate(MODELS.items(), 1):
            menus.add("focus", f"Focus on {kind.label}", partial(focus_on, session, key), str(number))
        for number, (key, kind) in enumerate(MODELS.items(), 1):
            beside = partial(focus_on, session, key, is_beside=True)
            menus.add("focus", f"Set {kind.label} beside it", beside, f"Alt+{number}")
        menus.add("focus", "All models", partial(session.set_options, {FOCUS: []}), "0")
        add = partial(menus.add, "hide", checked=False, repeats=False)
        self._hiders = {
            secret: add(f"Hide {secret.name}", partial(secret.toggle, session), secret.key)
            for secret in SECRETS
        }
        session.option_changed.connect(self._follow)

    def _follow(self) -> None:
        for secret, action in self._hiders.items():
            action.setChecked(secret.is_hidden(self._session))
