"""Building a talk from slides, and stepping through it."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from engine.display.options import OPTIONS, TAB
from engine.saving.document import LONGEST_TITLE, MOST_SLIDES, Slide
from engine.view_state import ViewState
from gui.state.provenance import is_same_data
from gui.state.session import Session
from gui.state.snapshot import SlideStep, Visit


class Talk(QObject):
    """The user's own view waits while a slide is on show. Changes to a slide last until the next step."""

    added = Signal(int)  # the new slide's place
    changes_dropped = Signal(int)  # from the slide at this place; they held work, such as drawn points

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session

    @property
    def slides(self) -> tuple[Slide, ...]:
        return self.session.slides

    @property
    def place(self) -> int | None:
        """Of the slide on show."""
        return self.session.visit.place if self.session.visit else None

    @property
    def is_changed(self) -> bool:
        """Whether the slide on show has been played with."""
        return self.place is not None and not looks_same(self.session.view, self.slides[self.place].view)

    @property
    def was_just_edited(self) -> bool:
        return isinstance(self.session.last_step, SlideStep)

    def keep_view(self) -> None:
        """What a slide has become is now the user's own view. If that holds work already, it is set aside instead."""
        session, snapshot = self.session, self.session.snapshot()
        if session.visit and not snapshot.hides_only_copy:
            session.visit = Visit(session.visit.place, session.view)
        elif snapshot.shows_only_copy:
            session.left.emit(snapshot)

    def add(self, view: ViewState | None = None) -> None:
        """After the slide on show, or else at the end. By default it keeps the present view."""
        kept = _for_slide(view or self.session.view)
        if not self._can_keep(kept):
            return
        if len(self.slides) == MOST_SLIDES:
            self.session.problem.emit(f"An experiment holds at most {MOST_SLIDES} slides.")
            return
        title = f"{kept.experiment.source.title}: {TAB.labels[TAB.value_in(kept.options)]}"
        at = len(self.slides) if self.place is None else self.place + 1
        slides = *self.slides[:at], Slide(title[:LONGEST_TITLE], kept), *self.slides[at:]
        if view is None and self.place is not None:
            self.session.set_slides(slides, at, self.session.view)
        else:
            self._edit(slides, self.place)
        self.added.emit(at)

    def update(self, at: int) -> None:
        view = _for_slide(self.session.view)
        if view != self.slides[at].view and self._can_keep(view):
            self._edit(self._with(at, view=view), self.place)

    def update_shown(self) -> None:
        self.update(self.place or 0)

    def rename(self, at: int, title: str, is_new: bool = False) -> None:
        """Adding a slide and giving it its first title are one undo step."""
        if (title := " ".join(title.split())[:LONGEST_TITLE]) != self.slides[at].title:
            self._edit(self._with(at, title=title), self.place, is_step=not is_new)

    def move(self, at: int, to: int) -> None:
        if at != to and 0 <= to < len(self.slides):
            order = list(range(len(self.slides)))
            order.insert(to, order.pop(at))
            place = None if self.place is None else order.index(self.place)
            self._edit(tuple(self.slides[old] for old in order), place)

    def remove(self, at: int) -> None:
        slides, place = self.slides[:at] + self.slides[at + 1 :], self.place
        if at == place:
            self._keep_other_data()
            self.session.set_slides(slides, min(at, len(slides) - 1) if slides else None)
        else:
            self._edit(slides, place and place - (at < place))

    def show(self, place: int | None) -> None:
        """A slide as it was kept; or with None, the user's own view."""
        before, is_changed = self.place, self.is_changed
        if place == before and not is_changed:
            return
        is_dropped = self.session.snapshot().shows_only_copy and not self._keep_other_data()
        # However many slides are stepped through, one undo leads back to the last that was changed.
        self.session.set_slides(self.slides, place, is_step=is_changed or not self.was_just_edited)
        if is_dropped and place != before:
            self.changes_dropped.emit(before)

    def turn(self, by: int) -> bool:
        """A slide on (+1) or back (−1). False if there are none."""
        count = len(self.slides)
        first = 0 if by > 0 else count - 1
        if 0 <= (place := first if self.place is None else self.place + by) < count:
            self.show(place)
        return count > 0

    def _keep_other_data(self) -> bool:
        """Whether the slide on show has been given data of the user's own. That is no mere play, so it stays."""
        if self.place is None or not self.session.snapshot().shows_only_copy:
            return False
        source = self.slides[self.place].view.experiment.source
        if is_other := not is_same_data(self.session.experiment.source, source):
            self.keep_view()
        return is_other

    def _can_keep(self, view: ViewState) -> bool:
        if is_bare := TAB.value_in(view.options) == "lessons":
            self.session.problem.emit("The Lessons tab has no plots to keep on a slide. Choose another tab.")
        return not is_bare

    def _with(self, at: int, **changes: str | ViewState) -> tuple[Slide, ...]:
        return *self.slides[:at], replace(self.slides[at], **changes), *self.slides[at + 1 :]  # type: ignore[arg-type]

    def _edit(self, slides: tuple[Slide, ...], place: int | None, is_step: bool = True) -> None:
        """What is on show stays."""
        self.session.set_slides(slides, place, self.session.view, is_step)


def looks_same(one: ViewState, other: ViewState) -> bool:
    """An option that was set back to its default is as good as unset."""
    names = (one.options.keys() | other.options.keys()) & OPTIONS.keys()
    return replace(_for_slide(one), options={}) == replace(_for_slide(other), options={}) and all(
        OPTIONS[name].value_in(one.options) == OPTIONS[name].value_in(other.options) for name in names
    )


def _for_slide(view: ViewState) -> ViewState:
    """Pins on other data are on no plot, and would bring their tables along."""
    return replace(view, pins=tuple(pin for pin in view.pins if pin.shares_cases(view.experiment)))
