from dataclasses import replace

import numpy as np
import pytest

from engine.common.cache import CACHE
from engine.data.dataset import Dataset
from engine.display.options import EVIDENCE_CROSS_VALIDATE, EVIDENCE_PAGE, EVIDENCE_REPEATS, TAB
from engine.evidence.choosing import cross_validation
from engine.lab import Lab
from gui.controls.by_hand_row import pick_named
from gui.files.autosave import Autosaver
from gui.files.documents import Documents
from tests.gui.monkey.running import Monkey


@pytest.fixture
def monkey(protected_application, tmp_path):
    with Monkey(seed=1, folder=tmp_path) as monkey:
        yield monkey


def test_random_actions_raise_nothing_and_end_on_the_right_plots(monkey):
    assert not monkey.run(200), "\n\n".join(monkey.faults)
    assert monkey.reach.missed("lessons")
    assert "compare" not in monkey.reach.missed("tabs")


def make_every_kind_of_work(monkey):
    session = monkey.session

    def paste():
        monkey.paste()
        monkey.wait(60)

    def draw():
        pick_named(session, "blank_two_classes")
        session.set_source(session.experiment.source.added(np.eye(2), np.arange(2.0)))

    for action in (paste, draw, session.pin, lambda: session.set_note("Look."), monkey.window.talk.add):
        monkey.act(action)


@pytest.mark.parametrize("is_planted", [False, True])
@pytest.mark.parametrize(
    ("fault", "ending"),
    [((Documents, "_set_aside"), "start afresh"), ((Autosaver, "_write"), "crash")],
    ids=["nothing is set aside", "no copy is written"],
)
def test_it_notices_lost_work(monkey, monkeypatch, fault, ending, is_planted):
    if is_planted:
        monkeypatch.setattr(*fault, lambda *_: None)
    make_every_kind_of_work(monkey)
    monkey.act(monkey.crash if ending == "crash" else monkey.window.documents.start_afresh)
    lost = {text.removeprefix("Lost work: one of the ").partition(",")[0] for text in monkey.faults}
    assert lost == ({"pasted tables", "drawings", "pins", "notes", "slides"} if is_planted else set())


def test_a_discarded_drawing_is_not_missed_though_a_set_aside_talk_still_shows_it(monkey):
    session, talk, documents = monkey.session, monkey.window.talk, monkey.window.documents

    def draw(place):
        pick_named(session, "blank_two_classes")
        session.set_source(session.experiment.source.added(np.eye(2) * place, np.arange(2.0)))

    def discard_the_slides_drawing():
        offers = monkey.window.unsaved.offers().values()
        next(
            offer
            for offer, work in zip(offers, reversed(documents.aside.values()), strict=True)
            if not work.slides
        ).discard()

    steps = talk.add, lambda: draw(1), lambda: talk.show(0), lambda: draw(0.5), documents.start_afresh
    for action in (*steps, discard_the_slides_drawing, monkey.reopen):
        monkey.act(action)
    assert not monkey.faults
    assert "2 drawings" in monkey.work.summary


def leaky(split):
    return replace(split, train=Dataset.joined(split.train, split.test.take(slice(3))))


@pytest.mark.parametrize("data", ["circles", "penguins"])
@pytest.mark.parametrize("place", ["nowhere", "the lab", "the folds"])
def test_it_notices_sealed_rows_in_training(monkey, monkeypatch, data, place):
    split, plan_folds = Lab.split, cross_validation.plan_folds
    if place == "the lab":
        monkeypatch.setattr(Lab, "split", lambda *asked: leaky(split(*asked)))
    elif place == "the folds":
        monkeypatch.setattr(
            cross_validation, "plan_folds", lambda source, cases, seed: plan_folds(source, leaky(cases), seed)
        )
    CACHE.clear()  # folds kept from an earlier test would hide the planted leak
    pick_named(monkey.session, data)
    page = {EVIDENCE_PAGE: "stability", EVIDENCE_CROSS_VALIDATE: True, EVIDENCE_REPEATS: 1, TAB: "evidence"}
    monkey.session.set_options(page)
    monkey.act(lambda: monkey.wait(60))
    assert all("sealed rows have trained a judged model" in fault for fault in monkey.faults)
    assert bool(monkey.faults) == (place != "nowhere")
