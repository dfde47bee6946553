"""Changes to a table, asked for on a page that may still show the table before it."""

from engine.tables import TableSource
from gui.state.session import Session
from gui.state.source_editor import Change, editor_of, table_source

STALE = "Nothing was changed: the page still showed the data as it was before. Try again."


def is_present(session: Session, shown: TableSource | None) -> bool:
    """Whether the table on show is the session's. If it is not, the user is told."""
    present = table_source(session)
    if shown and present and present.table is shown.table:
        return True
    if shown:
        session.problem.emit(STALE)
    return False


def change_table(session: Session, shown: TableSource | None, change: Change) -> None:
    """Quick changes to one table all count, in order."""
    if is_present(session, shown):
        editor_of(session).change(change)
