import threading

from engine import warm_up


def test_a_cache_that_cannot_be_written_is_tried_only_once(monkeypatch, tmp_path):
    tally = tmp_path / "tally"
    monkeypatch.setattr(warm_up, "cache_marker", lambda: tmp_path / "absent folder" / "compiled")
    monkeypatch.setattr(warm_up, "_CHILD", f"open({str(tally)!r}, 'a').write('x')")
    monkeypatch.setattr(warm_up, "_was_tried", threading.Event())
    assert warm_up.is_needed()
    for _ in range(3):
        warm_up.warm_up()
    assert (tally.read_text(), warm_up.is_needed()) == ("xx", False)
