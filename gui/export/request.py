from dataclasses import dataclass, replace
from typing import Self

from engine.display.options import (
    ENLARGED,
    EVIDENCE_PAGE,
    FOCUS,
    PRESENT_DETAILS,
    TAB,
    TREE_LINKS,
    TREE_PAGE,
    TREE_STEP,
)
from engine.saving.document import Slide
from gui.state import VALIDATION, VERDICT, Snapshot
from gui.widgets import Theme, theme

NO_TIMELINE = "This page does not follow the timeline, so there is nothing to animate."
SIDES = range(200, 6_001)  # in pixels
PACES = 0.02, 10.0  # the shortest and the longest frame, in seconds
# Each kind of file's size, unless another is asked for. A PDF's is that of a wide slide.
_WIDE = (1280, 720)
SIZES = {".png": (1920, 1080), ".svg": _WIDE, ".pdf": _WIDE, ".gif": (1100, 660), ".csv": _WIDE}


@dataclass(frozen=True)
class ExportRequest:
    """A snapshot's tab, or the figure on it with this name, or all of its slides."""

    snapshot: Snapshot
    plot: str = ""
    size: tuple[int, int] | None = None
    typed_options: tuple[str, ...] = ()  # the names of those that the tab must know
    theme: str = ""  # by default, the window's
    rounds: tuple[int, int] | None = None  # an animation's first and last; by default, all
    pace: float | None = None  # the seconds of each frame; by default, it gathers pace
    all_slides: bool = False
    slide: Slide | None = None  # the one that the snapshot shows

    @property
    def tab(self) -> str:
        return TAB.value_in(self.snapshot.options)

    @property
    def look(self) -> Theme:
        look = theme.THEMES[self.theme or theme.current().name]
        is_brief = not PRESENT_DETAILS.value_in(self.snapshot.options)
        return look.presenting(1, is_brief) if self.slide else look

    @property
    def shows_every_curve(self) -> bool:
        """Whether nothing is hidden, and no model has the focus."""
        options = self.snapshot.options
        is_focused = self.tab == "compare" and FOCUS.value_in(options)
        return not (is_focused or VALIDATION.option.value_in(options))

    @property
    def is_ranking(self) -> bool:
        if any(secret.option.value_in(self.snapshot.options) for secret in (VALIDATION, VERDICT)):
            return False
        page = EVIDENCE_PAGE.value_in(self.snapshot.options)
        return (self.tab, page, self.plot, self.all_slides) == ("evidence", "candidates", "", False)

    def at(self, position: int) -> Self:
        """At another place on the tab's timeline."""
        if self.tab != "tree":
            return replace(self, snapshot=replace(self.snapshot, position=position))
        option = TREE_LINKS if TREE_PAGE.value_in(self.snapshot.options) == "prune" else TREE_STEP
        options = self.snapshot.options | {option.name: position}
        return replace(self, snapshot=replace(self.snapshot, options=options))

    def for_slide(self, slide: Slide) -> Self:
        snapshot, plot = self.snapshot.showing(slide.view), ENLARGED.value_in(slide.view.options)
        return replace(self, snapshot=snapshot, plot=plot, all_slides=False, slide=slide)
