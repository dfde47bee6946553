from types import SimpleNamespace

import pytest

from engine.evidence.refitting import studies
from engine.evidence.refitting.studies import Piece, Shelf, feature_counts, ladder, work_through


def test_a_piece_resumes_where_it_paused():
    done = []

    def steps():
        for step in range(3):
            done.append(step)
            yield

    piece = Piece(steps)
    piece.work_until(0)
    assert (done, piece.is_done) == ([0], False)
    list(work_through([piece, piece]))
    assert (done, piece.is_done) == ([0, 1, 2], True)


def test_a_piece_that_failed_is_not_taken_for_done():
    attempts = []

    def steps():
        attempts.append(1)
        yield
        if len(attempts) == 1:
            raise MemoryError

    piece = Piece(steps)
    with pytest.raises(MemoryError):
        list(work_through([piece]))
    assert not piece.is_done
    list(work_through([piece]))
    assert (len(attempts), piece.is_done) == (2, True)


def test_the_shelf_lets_go_of_the_oldest_but_never_of_what_is_in_use(monkeypatch):
    monkeypatch.setattr(studies, "SHELF_BYTES", 25)
    shelf = Shelf(None)
    items = {key: shelf.put(key, SimpleNamespace(footprint=10)) for key in "abcde"}
    assert shelf.keep("b", None) is items["b"]
    shelf.trim([items["a"]])
    assert [key for key in items if shelf.find(key)] == ["a", "b", "e"]


def test_ladders_end_on_their_top():
    assert ladder((1, 1.5, 3), 40) == (1, 3, 10, 15, 30, 40)
    assert ladder((1, 3), 1) == (1,)
    assert feature_counts(3) == (1, 2, 3)
    assert feature_counts(30) == (1, 2, 3, 5, 10, 20, 30)
