import pytest

from engine.ensembles.tuning_values import feature_counts, log_steps
from engine.evidence.refitting.studies import Piece, work_through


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


def test_log_steps_end_on_their_top():
    assert log_steps((1, 1.5, 3), 40) == (1, 3, 10, 15, 30, 40)
    assert log_steps((1, 3), 1) == (1,)
    assert feature_counts(3) == (1, 2, 3)
    assert feature_counts(30) == (1, 2, 3, 5, 10, 20, 30)
