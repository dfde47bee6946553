"""Keeping from sight the pages that would give a hidden thing away."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QWidget

from gui.state import Secret, Session, call_now_and_on
from gui.widgets.buttons import Button
from gui.widgets.labels import CENTRE, Label
from gui.widgets.layouts import column, holding, row
from gui.widgets.option_widgets import Pages


class Curtain(QWidget):
    """It holds the pages. `secrets_of` says what a page's key gives away, and `companions` go with the pages."""

    def __init__(
        self,
        session: Session,
        pages: Pages[Any],
        secrets_of: Callable[[str], Sequence[Secret]],
        *companions: QWidget,
    ) -> None:
        super().__init__()
        self._session, self._pages, self._secrets_of = session, pages, secrets_of
        self._covered = pages, *companions
        self._secret: Secret | None = None
        self.words = Label("", "figure", wrap=True, align=CENTRE)
        button = Button("Reveal this page", self._reveal, primary=True)
        self._cover = holding(column(None, self.words, row(None, button, None), None, spacing=16))
        self._cover.hide()
        self.setLayout(column(pages, self._cover))
        call_now_and_on(self._follow, session.changed, pages.currentChanged)

    def _follow(self) -> None:
        """A page that has been left counts until the next one has its result."""
        pages = self._pages
        keys = [pages.key, *(key for key, page in pages.built.items() if page is pages.currentWidget())]
        hidden = (each for key in keys for each in self._secrets_of(key) if each.is_hidden(self._session))
        if (secret := next(hidden, None)) is not self._secret:
            self._secret = secret
            self.words.setText(f"Guess first. This page gives {secret.name} away." if secret else "")
            self._cover.setVisible(secret is not None)
            for widget in self._covered:
                widget.setHidden(secret is not None)

    def _reveal(self) -> None:
        if self._secret:
            self._secret.toggle(self._session)
