"""Each feature on a table and on one ten times as long: through the window, Python and the command line.

Run `python -m tests.benchmarks.feature_speed [PATTERN] [--rows N] [--number]` on Linux, with a display. PATTERN
chooses steps by their titles. A step in the window ends when its final result has been painted. CPU time is that of
all threads, so beside the time it shows how many cores were at work.
"""

import argparse
import re
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PySide6.QtWidgets import QApplication, QFileDialog

from engine import DecisionTree, Experiment, Lab, TableSource, finished_board, tune
from engine.display import options
from engine.predicting.refitting import refit_to_keep
from engine.saving.document import Document, Slide
from engine.saving.files import save_document
from engine.saving.model_file import open_model, save_model
from engine.tables.writing import write_csv
from engine.view_state import ViewState
from gui.app.application import start_application
from gui.app.window import MainWindow
from tests.benchmarks.timing import print_header, print_row, show_seconds
from tests.benchmarks.window_speed import finish, made_up_table, slider_of, start_afresh

MODEL = "a.elmodel"
MOVES = 9  # a step that a hand repeats is given as the median of so many


def clocks():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return np.array([time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime])


def measured(*works):
    """The median time and CPU time."""
    spent = []
    for work in works:
        start = clocks()
        work()
        spent.append(clocks() - start)
    return np.median(spent, axis=0)


class WindowSteps:
    """Each starts from the table's three fitted models."""

    def __init__(self, window, experiment, folder):
        self.window, self.session, self.experiment, self.folder = window, window.session, experiment, folder

    def by_title(self):
        tree, data = partial(self.opening, tab="tree"), partial(self.opening, tab="data")
        steps = {
            "Fit all three models": self.fit,
            "Tree tab, open": tree,
            "Tree tab, scrub": partial(self.sliding, "Timeline", tab="tree"),
            "Choose a split, open": partial(tree, tree_page="split"),
            "Choose a split, try one": partial(
                self.sliding, "Threshold to try", tab="tree", tree_page="split"
            ),
            "Prune, open": partial(tree, tree_page="prune"),
            "Prune, scrub": partial(self.sliding, "Timeline", tab="tree", tree_page="prune"),
            "Other samples, open": partial(tree, tree_page="samples"),
            "Explain a case, open": partial(data, data_page="explain"),
            "Feature importance, open": partial(data, data_page="models"),
            "Cross-validate, one repeat": partial(
                self.opening,
                tab="evidence",
                evidence_page="stability",
                evidence_repeats=1,
                evidence_cross_validate=True,
            ),
            "Tune all": self.tune,
            "Next slide": self.turn_slide,
            "Save a model": self.save_model,
            "Predict a file with it": self.predict_file,
        }
        if self.experiment.source.class_count:
            steps |= {
                "Change the metric to AUC": self.change_to_auc,
                "Move the learning rate under AUC": self.move_under_auc,
                "Prune under AUC, open": self.prune_under_auc,
            }
        return {f"Window: {title}": partial(self.afresh, step) for title, step in steps.items()}

    def afresh(self, step):
        self.session.set_options(
            {options.OPTIONS[name]: options.OPTIONS[name].default for name in self.session.options}
        )
        self.window.workspace.drop_hidden_tabs()
        self.session.set_experiment(self.experiment)
        finish(self.window)
        return step()

    def painted(self, *acts):
        return measured(*(lambda act=act: (act(), finish(self.window)) for act in acts))

    def opening(self, **values):
        chosen = {options.OPTIONS[name]: value for name, value in values.items()}
        return self.painted(partial(self.session.set_options, chosen))

    def sliding(self, name, **values):
        self.opening(**values)
        slider = slider_of(self.window, name)
        places = np.linspace(1, slider.maximum() - 1, MOVES).astype(int).tolist()
        return self.painted(*(partial(slider.setValue, place) for place in places))

    def fit(self):
        return measured(partial(start_afresh, self.window, self.experiment))

    def change_to_auc(self):
        return self.painted(partial(self.session.change, metric="auc"))

    def move_under_auc(self):
        self.painted(partial(self.session.change, metric="auc", stop_early=False))
        return self.painted(partial(self.session.change, learning_rate=0.13))

    def prune_under_auc(self):
        self.opening(tab="tree")
        return self.painted(
            lambda: (self.session.set_option(options.TREE_PAGE, "prune"), self.session.change(metric="auc"))
        )

    def tune(self):
        return self.painted(self.window.tuner.start)

    def turn_slide(self):
        """After the pause in which the next one is fitted."""
        talk = self.window.talk
        for depth in (2, 3):
            self.session.change(depth=depth)
            talk.add()
        talk.show(0)
        while not self.window.deck.preparer.is_done:
            QApplication.processEvents()
            time.sleep(0.005)
        spent = self.painted(partial(talk.turn, 1))
        self.session.set_slides((), None)
        return spent

    def save_model(self):
        return self.painted(partial(self.window.model_files.save, self.folder / MODEL, "gradient_boosting"))

    def predict_file(self):
        self.save_model()
        path, output = self.folder / MODEL, self.folder / "predicted.csv"
        predict = partial(self.window.model_files.predict, path, open_model(path), self.folder / "table.csv")
        with patch.object(QFileDialog, "getSaveFileName", return_value=(str(output), "")):
            spent = self.painted(predict)
        output.unlink()  # which fails if it was not written
        return spent


def python_steps(experiment):
    train = Lab().split(experiment).train

    def with_fit(model, use):
        fit = model.fit(train)
        return measured(partial(use, fit))

    def prune(tree):
        return tree.pruned(np.median(tree.pruning_alphas))

    booster, forest = (experiment.models[key] for key in ("gradient_boosting", "random_forest"))
    steps = {
        "Grow a tree": partial(measured, partial(DecisionTree().fit, train)),
        "Prune it": partial(with_fit, DecisionTree(), prune),
        "`tune`": partial(measured, partial(tune, experiment)),
        "A booster's `predict`, training rows": partial(with_fit, booster, lambda fit: fit.predict(train)),
        "A forest's `predict`, training rows": partial(with_fit, forest, lambda fit: fit.predict(train)),
        "A booster's `explain`, training rows": partial(with_fit, booster, lambda fit: fit.explain(train)),
        "A forest's `explain`, 10 rows": partial(
            with_fit, forest, lambda fit: fit.explain(train.take(slice(10)))
        ),
    }
    return {f"Python: {title}": step for title, step in steps.items()}


def command_steps(experiment, folder):
    def run(command):
        words = [sys.executable, Path("main.py").absolute(), *command.split()]
        return measured(partial(subprocess.run, words, cwd=folder, check=True, capture_output=True))

    def predict(command):
        board = finished_board(experiment)
        save_model(refit_to_keep(board, board.row("gradient_boosting")), folder / MODEL)
        return run(command)

    def export_talk(command):
        slides = (
            Slide(tab, ViewState(experiment, options={"tab": tab})) for tab in ("tree", "compare", "rounds")
        )
        save_document(Document(experiment, slides=tuple(slides)), folder / "talk.elab")
        return run(command)

    commands = {
        "compare table.csv": run,
        "compare table.csv --tune": run,
        f"fit table.csv -o {MODEL}": run,
        f"predict {MODEL} table.csv -o out.csv": predict,
        "export table.csv --view tree -o out.png": run,
        "export talk.elab --slides -o out.pdf": export_talk,
    }
    return {f"Command: `{command}`": partial(step, command) for command, step in commands.items()}


def measure(window, rows, has_classes, pattern, folder):
    table = made_up_table(rows, has_classes, seed=rows)
    write_csv(
        folder / "table.csv",
        {column.name: [*map(column.label, column.values.tolist())] for column in table.columns},
    )
    experiment = Experiment(TableSource.guess(table, "y"))
    steps = WindowSteps(window, experiment, folder).by_title()
    steps |= python_steps(experiment) | command_steps(experiment, folder)
    return {title: step() for title, step in steps.items() if re.search(pattern, title)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="")
    parser.add_argument("--rows", type=int, default=2_000)
    parser.add_argument(
        "--number", action="store_true", help="a number as the target, in place of two classes"
    )
    asked = parser.parse_args()
    sizes = asked.rows, 10 * asked.rows
    with tempfile.TemporaryDirectory() as folder:
        start_application()
        window = MainWindow()
        window.show()
        finish(window)
        short, long = (measure(window, rows, not asked.number, asked.pattern, Path(folder)) for rows in sizes)
        window.shut_down()
    print_header(
        "Step", *(cell for rows in sizes for cell in (f"{rows:,} rows", "CPU time")), "Growth of CPU time"
    )
    for title in short:
        print_row(
            title,
            *map(show_seconds, (*short[title], *long[title])),
            f"{long[title][1] / short[title][1]:.1f}",
        )


if __name__ == "__main__":
    main()
