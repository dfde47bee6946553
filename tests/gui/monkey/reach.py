"""What a run has reached, out of all that the program declares and every control that it was seen to build."""

import re
from collections import Counter, defaultdict

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton

from engine.display.options import OPTIONS, TAB
from engine.ensembles.loss import LOSSES
from engine.lessons.course import all_lessons
from engine.metrics import METRICS
from gui.export.request import SIZES
from tests.gui.monkey.samples import SUFFIXES

PAGES = [
    (tab, option, page)
    for tab in TAB.labels
    if (option := OPTIONS.get(f"{tab}_page"))
    for page in option.labels
]
_WRITTEN = [
    *(f"figure{suffix}" for suffix in SIZES),
    *("slides.pdf", "slides.png", "slides.svg", "report.pdf", "experiment.elab", "model.elmodel"),
    *("validation predictions.csv", "predictions.csv"),
]


class Reach:
    def __init__(self):
        self.uses = Counter()  # by kind and name
        self._known = defaultdict(set)
        self._known |= {
            "tabs": set(TAB.labels),
            "pages": {page_entry(*page)[1] for page in PAGES},
            "losses": set(LOSSES),
            "metrics": set(METRICS),
            "lessons": {lesson.name for lesson in all_lessons()},
            "files opened": set(SUFFIXES),
            "files written": set(_WRITTEN),
        }

    def know(self, kind, name):
        self._known[kind].add(name)

    def use(self, kind, name):
        self.uses[kind, name] += 1

    def look_at(self, window):
        """A page, a loss or a metric counts once its result is drawn."""
        session, view = window.session, window.workspace.view
        if lesson := window.lesson_runner.lesson:
            self.use("lessons", lesson.name)
        if origin := getattr(getattr(session.experiment.source, "table", None), "origin", None):
            self.use("files opened", origin.path.suffix)
        if not window.frame.worker.is_busy and tuple(view.page_titles) in view.data_shown:
            self.use("tabs", tab := session.option(TAB))
            self.use("losses", session.experiment.chosen_loss.name)
            self.use("metrics", session.experiment.chosen_metric.name)
            for title in view.page_titles:
                self.use("pages", f"{tab}: {title}")

    def missed(self, kind):
        return sorted(name for name in self._known[kind] if not self.uses[kind, name])

    def report(self):
        lines = []
        for kind, known in self._known.items():
            missed = self.missed(kind)
            lines.append(f"{len(known) - len(missed)} of {len(known)} {kind}" + ". Never:" * bool(missed))
            lines += [f"    {name}" for name in missed]
        return "\n".join(lines)


def page_entry(tab, option, page):
    return ("tabs", tab) if option is TAB else ("pages", f"{tab}: {option.labels[page]}")


def name_of(control):
    """Without numbers, or words from the data or a lesson, so that one name serves for every pin or row."""
    if isinstance(control, QAction):
        name = f"{control.text()} (menu)"
    else:
        text = control.text() if isinstance(control, QAbstractButton) else ""
        name = control.accessibleName() or text or type(control).__name__
    name = re.sub(r"^(This case's|Guess [A-E]:|Class(?! to )) .+?( value)?$", r"\1 …\2", name)
    return re.sub(r"[0-9][0-9,.]*", "#", name)
