"""Offering unsaved work again: what earlier windows left, and what this one has set aside."""

from functools import partial
from typing import NamedTuple

from engine.common.wording import counted
from engine.saving.document import Document
from gui.files.autosave import RecoveryCopy
from gui.files.documents import Documents
from gui.state import Action, Actions, SaveState, Session, Snapshot, Task
from gui.widgets import Menus, literal

_TOPIC = "unsaved"


class Offer(NamedTuple):
    restore: Action
    discard: Action


class UnsavedWork(Task):
    def __init__(self, session: Session, documents: Documents, menus: Menus) -> None:
        super().__init__("restoring", session)
        self._documents = documents
        self.menu = menus.add_submenu("open", "Unsaved work")
        self.menu.aboutToShow.connect(self._list)

    def start_keeping(self) -> None:
        """Keep copies of unsaved work from now on, and offer what earlier windows left."""
        self._documents.autosaver.start()
        self.announce()

    def offers(self) -> dict[str, Offer]:
        documents, found = self._documents, []
        for state, work in reversed(documents.aside.items()):
            offer = Offer(partial(self._take_back, state), partial(documents.discard, state))
            found.append((f"{work.label}, set aside", offer))
        for label, copy in documents.autosaver.abandoned():
            found.append((label, Offer(partial(self._restore, copy), copy.discard)))
        labels = [label for label, _ in found]
        return {
            label + f" ({labels[: at + 1].count(label)})" * (labels.count(label) > 1): offer
            for at, (label, offer) in enumerate(found)
        }

    def announce(self) -> None:
        if not (offers := self.offers()):
            return
        actions: Actions
        if len(offers) == 1:
            ((label, offer),) = offers.items()
            text = f"There is unsaved work: {label}."
            actions = {"Restore": offer.restore, "Discard": {"Delete it for good": offer.discard}}
        else:
            text = f"There are {counted(len(offers), 'piece')} of unsaved work."
            actions = {
                "Restore": {label: offer.restore for label, offer in offers.items()},
                "Discard": {label: partial(self._discard, offer) for label, offer in offers.items()},
            }
        self._notices.interject(_TOPIC, f"{text} It waits under File ▸ Unsaved work.", actions)

    def _take_back(self, state: SaveState) -> None:
        self._documents.take_back(state)
        self.announce()

    def _discard(self, offer: Offer) -> None:
        offer.discard()
        self.announce()

    def _restore(self, copy: RecoveryCopy) -> None:
        self.start("Restoring…", copy.folder.read, partial(self._adopt, copy), partial(self._refuse, copy))

    def _adopt(self, copy: RecoveryCopy, document: Document) -> None:
        state = SaveState()
        if copy.claim():  # if another window has done so in the meantime, this one makes a copy of its own
            self._documents.autosaver.copies[state] = copy
        self._documents.switch(Snapshot.of(document, state))
        self.announce()

    def _refuse(self, copy: RecoveryCopy, error: Exception) -> None:
        self._notices.say(_TOPIC, str(error), {"Discard": copy.discard}, is_problem=True)

    def _list(self) -> None:
        self.menu.clear()
        for label, offer in (offers := self.offers()).items():
            self.menu.addAction(literal(label), offer.restore)
        self.menu.addSeparator()
        if offers:
            self.menu.addAction("Restore or discard…", self.announce)
        else:
            self.menu.addAction("There is none").setEnabled(False)
