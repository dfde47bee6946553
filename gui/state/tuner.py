"""Tune all: the search for every model's settings, which ends by moving the sliders."""

from PySide6.QtCore import QObject

from engine.display.options import TAB, TUNING_PAGE
from engine.evidence.choosing.tuning import SettingsSearch, search_settings
from engine.experiment import SCORING, Experiment
from engine.lab import Lab
from engine.warm_up import warm_up
from gui.state.session import Session
from gui.state.task import Steps, Task, in_background

_TOPIC = "tuning"


def _all_but_scoring(experiment: Experiment) -> object:
    return experiment.source, experiment.picks, experiment.settings | dict.fromkeys(SCORING)


class Tuner(QObject):
    """The search goes on under any tab, until the data or a setting changes."""

    def __init__(self, session: Session, lab: Lab) -> None:
        super().__init__(session)
        self._session, self._lab, self._task = session, lab, Task(_TOPIC, session)
        self._experiment = session.experiment  # which the search, or what was said of it, is about
        self._was_running = False
        session.experiment_changed.connect(self._follow_experiment)
        session.activity.changed.connect(self._follow_task)

    @property
    def is_running(self) -> bool:
        return self._task.is_running

    def start(self) -> None:
        self._session.set_option(TUNING_PAGE, "search")
        self._session.set_option(TAB, "tuning")
        if not self.is_running:
            self._experiment = self._session.experiment
            self._task.start_steps("Tuning every model…", self._search(self._experiment), self.apply)

    def stop(self) -> None:
        self._task.cancel()

    def apply(self, search: SettingsSearch) -> None:
        """One undo step."""
        session, before = self._session, self._session.experiment
        session.change(**search.changes)
        unmoved = " The sliders were there already." * (session.experiment == before)
        actions = {"See the verdict": lambda: session.set_option(TAB, "compare")}
        session.notices.say(_TOPIC, search.summary + unmoved, actions)

    def _search(self, experiment: Experiment) -> Steps:
        yield from in_background(warm_up)
        searches = search_settings(self._lab, experiment)
        search: SettingsSearch = yield from in_background(next, searches)
        self._session.changed.emit()
        while search.progress < 1:
            earlier, search = search, (yield from in_background(next, searches, share=search.progress))
            if search.trials != earlier.trials:
                self._session.changed.emit()
        return search

    def _follow_task(self) -> None:
        """The task can also be cancelled from the notice strip, or fail."""
        if self.is_running != self._was_running:
            self._was_running = self.is_running
            self._session.changed.emit()

    def _follow_experiment(self) -> None:
        """The search has a metric of its own, so that and the costs alone may change."""
        before, self._experiment = self._experiment, self._session.experiment
        if _all_but_scoring(before) == _all_but_scoring(self._experiment):
            return
        self._session.notices.clear(_TOPIC)
        if self.is_running:
            self.stop()
            text = "Tuning was stopped, because the data or a setting changed. It has moved no slider."
            self._session.notices.say(_TOPIC, text, {"Tune again": self.start})
