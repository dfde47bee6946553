"""Offering unsaved work again: what earlier windows left, and what this one set aside to open a file."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from engine.common.wording import counted
from engine.saving.document import Document
from gui.files.errand import Errand
from gui.files.slots import Slot
from gui.files.work import Work
from gui.state.session import Snapshot
from gui.widgets.basic import literal
from gui.widgets.notice import Actions

if TYPE_CHECKING:
    from gui.app.window import MainWindow
    from gui.files.documents import Documents

_TOPIC = "unsaved"


@dataclass(frozen=True)
class Offer:
    restore: Callable[[], object]
    discard: Callable[[], object]


class Unsaved(QObject):
    def __init__(self, window: "MainWindow", documents: "Documents") -> None:
        super().__init__(window)
        self.aside: dict[Work, Snapshot] = {}  # in memory too, so that a full disk loses none of it
        self.menu = window.menus.add_submenu("open", "Unsaved work")
        self.menu.aboutToShow.connect(self._list)
        self._window, self._documents, self._errand = window, documents, Errand(window, "restoring")

    def offers(self) -> dict[str, Offer]:
        found = [
            (f"{work.label(own)}, set aside", Offer(partial(self.take_back, work), partial(self._drop, work)))
            for work, own in reversed(self.aside.items())
        ]
        found += [
            (label, Offer(partial(self._restore, slot), slot.discard))
            for label, slot in self._documents.keeper.abandoned()
        ]
        labels = [label for label, _ in found]
        return {
            label + f" ({labels[: at + 1].count(label)})" * (labels.count(label) > 1): offer
            for at, (label, offer) in enumerate(found)
        }

    def announce(self) -> None:
        """Whatever the notice was saying comes back once the offer is answered."""
        if not (offers := self.offers()):
            return
        actions: Actions
        if len(offers) == 1:
            ((label, offer),) = offers.items()
            text, actions = (
                f"There is unsaved work: {label}.",
                {"Restore": offer.restore, "Discard": {"Delete it for good": offer.discard}},
            )
        else:
            text = f"There are {counted(len(offers), 'piece')} of unsaved work."
            actions = {
                "Restore": {label: own.restore for label, own in offers.items()},
                "Discard": {label: partial(self._discard, own) for label, own in offers.items()},
            }
        notice, earlier = self._window.notice, dict(self._window.notice.messages)
        earlier.pop(_TOPIC, None)
        notice.say(_TOPIC, f"{text} It waits under File ▸ Unsaved work.", actions)
        notice.resume(earlier | {_TOPIC: notice.messages[_TOPIC]})

    def take_back(self, work: Work) -> None:
        if work in self.aside:
            self._show(work, self.aside.pop(work))

    def _drop(self, work: Work) -> None:
        if self.aside.pop(work, None):
            self._documents.keeper.discard(work)

    def _discard(self, offer: Offer) -> None:
        offer.discard()
        self.announce()

    def _restore(self, slot: Slot) -> None:
        self._errand.start(
            "Restoring…", slot.folder.read, partial(self._adopt, slot), partial(self._refuse, slot)
        )

    def _adopt(self, slot: Slot, document: Document) -> None:
        """If another window has claimed it in the meantime, this one works on a copy."""
        self._show(Work(None, slot=slot if slot.claim() else None), Snapshot.of(document))

    def _show(self, work: Work, snapshot: Snapshot) -> None:
        self._documents.switch(work, snapshot)
        self.announce()

    def _refuse(self, slot: Slot, error: Exception) -> None:
        self._window.notice.say(_TOPIC, str(error), {"Discard": slot.discard}, is_problem=True)

    def _list(self) -> None:
        self.menu.clear()
        for label, offer in (offers := self.offers()).items():
            self.menu.addAction(literal(label), offer.restore)
        self.menu.addSeparator()
        if offers:
            self.menu.addAction("Restore or discard…", self.announce)
        else:
            self.menu.addAction("There is none").setEnabled(False)
