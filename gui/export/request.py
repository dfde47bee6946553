from dataclasses import dataclass

from engine.display.options import EVIDENCE_PAGE, TAB
from gui.state import Snapshot


@dataclass(frozen=True)
class ExportRequest:
    """A snapshot's tab, or the figure on it with this name."""

    snapshot: Snapshot
    plot: str = ""
    size: tuple[int, int] | None = None
    typed_options: tuple[str, ...] = ()  # the names of those that the tab must know

    @property
    def tab(self) -> str:
        return TAB.value_in(self.snapshot.options)

    @property
    def is_ranking(self) -> bool:
        page = EVIDENCE_PAGE.value_in(self.snapshot.options)
        return (self.tab, page, self.plot) == ("evidence", "candidates", "")
