"""What the timeline counts: the ensembles' rounds or, on the Tree tab, the single tree's steps."""

from typing import Any

from engine.display import options
from engine.display.options import END, TAB, TREE_LINKS, TREE_STEP, Option
from gui.state.session import Session

# Together they say which version of the single tree is on show.
TREE_OPTIONS = options.TREE_PAGE, TREE_STEP, TREE_LINKS, options.TREE_KEPT, options.TREE_GREEDY


class Track:
    unit = "round"

    def __init__(self, session: Session) -> None:
        self._session = session

    @property
    def position(self) -> int:
        return self._session.position

    @property
    def last(self) -> int:
        return self._session.experiment.longest

    @property
    def words(self) -> str:
        if self.position:
            return f"{self.unit} {self.position:,} of {self.last:,}"
        return f"before {self.unit} 1" if self.last else f"no {self.unit}s"

    def move_to(self, position: int | None) -> None:
        """None is the end."""
        self._session.set_position(position)


class _TreeTrack(Track):
    """Its length is only known from the tab's last result."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._steps = session.tree_steps
        self.unit, self._option = ("link", TREE_LINKS) if self._steps.is_pruning else ("split", TREE_STEP)

    @property
    def position(self) -> int:
        asked = self._session.option(self._option)
        if isinstance(asked, int):
            return min(asked, self.last)
        return self.last if asked == END else self._steps.position

    @property
    def last(self) -> int:
        return self._steps.last

    def move_to(self, position: int | None) -> None:
        """A step moves on from the node that was chosen, and from the split that was tried there."""
        place = self.last if position is None else min(max(position, 0), self.last)
        if place != self.position:
            self._session.set_options(fresh_trial() | {self._option: END if place == self.last else place})


def fresh_trial() -> dict[Option[Any], Any]:
    """The options with which no node is chosen, and no split is being tried."""
    return {option: option.default for option in options.TREE_TRIAL}


def track_of(session: Session) -> Track:
    return _TreeTrack(session) if TAB.value_in(session.options) == "tree" else Track(session)
