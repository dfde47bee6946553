"""The check that nothing which the user made is out of their reach.

It keeps its own list of what they have made, and strikes a piece off only where they gave it up themselves. It
never asks the program whether something is work, or is modified.
"""

import zlib
from collections import Counter
from contextlib import suppress
from unittest import mock

from engine.common.errors import InputError
from engine.data.by_hand import BY_HAND
from engine.data.drawing import Drawing
from engine.data.editing import unedited
from engine.display.options import SCORECARD
from engine.saving.document import Document, Slide
from engine.saving.files import open_document
from engine.saving.recovery import Folder
from engine.view_state import ViewState
from gui.files.autosave import unsaved_folder
from gui.files.saver import Saver
from gui.files.unsaved import Offer, UnsavedWork
from gui.state import Session, Talk

PASTED = "Pasted table"


class WorkWatch:
    def __init__(self, folder, window_of):
        self._folder, self._window_of = folder, window_of
        self._owed, self._made, self._files = set(), Counter(), {}

    @property
    def summary(self):
        return (
            f"Work that was followed: {', '.join(f'{count:,} {kind}' for kind, count in self._made.items())}."
        )

    def check(self):
        """Returns a sentence for each piece that has gone since the last check."""
        present = self._on_show() | self._set_aside()
        self._made.update(piece[0] for piece in present - self._owed)
        self._owed |= present
        lost = self._owed - present
        for holder in (self._in_files, self._in_undo):
            lost = lost and lost - holder()
        self._owed -= lost
        return [f"Lost work: one of the {kind}, {rest}" for kind, *rest in lost]

    def patches(self):
        """The ways in which a user knowingly gives something up."""
        return [
            *(self._giving_up(Session, name) for name in ("set_note", "unpin", "edit_options")),
            *(self._giving_up(Talk, name) for name in ("update", "rename")),
            *(self._giving_up(Talk, name, _slide_changes) for name in ("show", "remove")),
            *(self._giving_up(Session, name, _within_document) for name in ("undo", "redo")),
            self._giving_up(Session, "set_experiment", _edit_of_points),
            self._giving_up(Session, "set_option", _edit_of_scorecard),
            self._giving_up(Session, "set_options", _edit_of_scorecard),
            self._replacing_files(),
            self._discarding(),
        ]

    def _on_show(self):
        window = self._window_of()
        pieces = pieces_in(window.documents.current, with_undo=False)
        if lesson := window.lesson_runner.lesson:  # playing with a lesson's own data lasts for one page
            session, step = window.session, window.lesson_runner.step or lesson.steps[0]
            pieces |= _note(session.note)
            if _root(session.experiment.source) != _root(step.setup.experiment.source):
                pieces |= _data(session.experiment.source)
        return pieces

    def _set_aside(self):
        """But for what a talk merely has on show: that was set aside by itself, and may have been discarded since."""
        return pieces_in([each.work for each in self._window_of().documents.aside.values()], with_undo=False)

    def _in_undo(self):
        window = self._window_of()
        return pieces_in(
            [window.documents.current, window.session.snapshot(), *window.documents.aside.values()]
        )

    def _in_files(self):
        """A copy of unsaved work counts only if no window holds it, since only then is it offered."""
        held = {copy.folder.path for copy in self._window_of().documents.autosaver.copies.values()}
        copies = (Folder(path).latest for path in set(unsaved_folder().glob("*/")) - held)
        paths = [*self._folder.glob("[!.]*.elab"), *filter(None, copies)]
        self._files = {path: self._files[path] for path in paths if path in self._files}
        return set().union(*map(self._in_file, paths))

    def _in_file(self, path):
        with suppress(OSError, InputError):
            stamp = path.stat().st_mtime_ns
            if self._files.get(path, (None,))[0] != stamp:
                is_copy = path.suffix == ".work"
                document = Folder(path.parent).read(lambda _: None) if is_copy else open_document(path)
                self._files[path] = stamp, pieces_in(document)
            return self._files[path][1]
        return set()

    def _giving_up(self, kind, name, allowed=lambda *_: lambda gone: gone):
        """`allowed` sees the call beforehand, and gives a function that picks the pieces which it may remove."""
        method = getattr(kind, name)

        def watched(subject, *arguments, **named):
            window = self._window_of()
            is_ours = window and subject in (window.session, window.talk)
            if not (is_ours and (pick := allowed(subject, name, *arguments, *named.values()))):
                return method(subject, *arguments, **named)
            before = self._on_show()
            result = method(subject, *arguments, **named)
            self._owed -= pick(before - self._on_show())
            return result

        return mock.patch.object(kind, name, watched)

    def _replacing_files(self):
        save_to = Saver.save_to

        def watched(saver, path, may_replace=True):
            if may_replace:  # they were asked
                self._owed -= self._in_file(path)
            save_to(saver, path, may_replace)

        return mock.patch.object(Saver, "save_to", watched)

    def _discarding(self):
        offers = UnsavedWork.offers

        def held():
            """Without undo and with it: what they discard is given up, though another document's undo has it."""
            aside, files = list(self._window_of().documents.aside.values()), self._in_files()
            return [self._set_aside() | files, pieces_in(aside) | files]

        def watched(offer):
            def discard():
                before = held()
                offer.discard()
                self._window_of().documents.autosaver.keep_now([])
                self._owed.difference_update(*map(set.difference, before, held()))

            return Offer(offer.restore, discard)

        return mock.patch.object(
            UnsavedWork, "offers", lambda work: {label: watched(each) for label, each in offers(work).items()}
        )


def _within_document(session, *_):
    state = session.save_state
    return lambda gone: gone if session.save_state is state else set()


def _edit_of_points(session, _, experiment, is_new=False):
    before = session.experiment.source
    if isinstance(before, Drawing) and not is_new and _root(before) == _root(experiment.source):
        return lambda gone: gone & _data(before)
    return None


def _edit_of_scorecard(session, _, changed, *__):
    if changed is SCORECARD or (isinstance(changed, dict) and SCORECARD in changed):
        return lambda gone: gone
    return None


def _slide_changes(talk, name, at):
    """Changes to a slide last until the next step, but other data is no change to a slide."""
    allowed = pieces_in(talk.slides[at]) if name == "remove" else set()
    if talk.place is not None:
        view, kept = talk.session.view, talk.slides[talk.place].view
        is_play = _root(view.experiment.source) == _root(kept.experiment.source)
        allowed |= pieces_in(view) if is_play else set()
    return lambda gone: gone & allowed


def pieces_in(thing, with_undo=True):
    """Each is a tuple that begins with its kind, and is the same after a trip through a file."""
    if isinstance(thing, Document):
        parts = [thing.view, thing.slides, getattr(thing, "visit", None)]
        parts += [getattr(thing, "past", ()), getattr(thing, "future", ())] * with_undo
        return _note(thing.note) | pieces_in(parts)
    if isinstance(thing, Slide):
        return {("slides", thing.title, *_cases(thing.view.experiment))} | pieces_in(thing.view)
    if isinstance(thing, ViewState):
        return pieces_in([thing.experiment, thing.pins, {SCORECARD: SCORECARD.value_in(thing.options)}])
    if isinstance(thing, dict):
        rows = thing.get(SCORECARD)
        return {("scorecards", repr([*map(list, rows)]))} if rows and not isinstance(rows, str) else set()
    if isinstance(thing, list | tuple):
        return set().union(*(pieces_in(part, with_undo) for part in thing))
    if hasattr(thing, "recipe"):
        return {("pins", repr(thing.recipe), *_cases(thing.experiment))} | pieces_in(thing.experiment)
    if hasattr(thing, "slides"):  # a step of undo
        return pieces_in([thing.slides, thing.view])
    return _data(thing.source) if hasattr(thing, "source") else set()


def _note(text):
    return {("notes", text.strip())} if text.strip() else set()


def _data(source):
    origin = unedited(source)
    pieces = {("pasted tables", len(origin.table))} if origin.title == PASTED else set()
    if isinstance(source, Drawing) and len(source) and _points(source) not in _GIVEN_POINTS:
        pieces.add(("drawings", source.title, _points(source)))
    return pieces


def _cases(experiment):
    source = experiment.source
    return source.title, isinstance(source, Drawing) and _points(source), experiment.seed


def _root(source):
    """Equal for data and its edits."""
    origin = unedited(source)
    return origin.title, len(getattr(origin, "table", ()))


def _points(drawing):
    return zlib.crc32(drawing.columns.tobytes() + drawing.outcome.tobytes())


_GIVEN_POINTS = set(map(_points, BY_HAND.values()))
