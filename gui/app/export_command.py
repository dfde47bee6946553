"""Write a tab or a plot as a picture, an animation, curves or a report."""

import argparse
import json
import os
import re
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import qInstallMessageHandler

from engine.cli import options as flags
from engine.cli.progress import progress_bar
from engine.common.errors import InputError
from engine.common.progress import returned
from engine.data.source import NeedsPoints
from engine.display.options import END, ENLARGED, FOCUS, OPTIONS, SCORECARD, TAB, TREE_LINKS, TREE_STEP
from engine.ensembles import MODELS
from engine.evidence.scorecards.sheets import PRESETS
from engine.experiment import Experiment
from engine.lab import Lab
from engine.one_tree.shown import show_tree
from gui.app.application import start_application
from gui.export.files import check_suffix, export_file
from gui.export.request import PACES, SIDES, ExportRequest
from gui.state import SaveState, Snapshot, run_now
from gui.widgets.styling import apply_theme
from gui.widgets.theme import THEMES

_NOT_FOR_SLIDES = ("view", "plot", "round", "option", "focus")


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what to export").add_argument
    kinds = "a .png, .svg, .pdf, .gif (timeline) or .csv (curves)"
    add("-o", "--output", required=True, metavar="OUT", help=kinds)
    add("--view", choices=TAB.labels, help="the tab; the Evidence tab's PDF is a one-page report")
    add("--plot", default="", metavar="NAME", help="one plot of the tab; a wrong name lists them")
    alone = "give this model the Compare tab; twice sets two side by side"
    add("--focus", choices=MODELS, type=_model_key, action="append", default=[], metavar="MODEL", help=alone)
    position = "the timeline's position, which counts splits on the Tree tab. Default: its end"
    add("--round", type=int, metavar="N", help=position)
    slides = "an experiment file's slides, as one .pdf or as numbered pictures"
    add("--slides", action="store_true", help=slides)
    add("--rounds", type=_rounds, metavar="FIRST-LAST", help="the part of the timeline that a GIF shows")
    pace = "how long each frame of a GIF stays. Default: automatic"
    add("--pace", type=_pace, metavar="SECONDS", help=pace)
    add("--theme", choices=THEMES, default="light")
    add("--size", type=_size, metavar="WxH", help="in pixels. Default for a PNG: 1920x1080")
    shown = "how the tab is shown, such as rounds_page=loss or log_rounds=true; may be repeated"
    add("--option", type=_option, action="append", default=[], metavar="NAME=VALUE", help=shown)
    flags.add_experiment_options(parser)


def run(options: argparse.Namespace) -> None:
    path = Path(options.output)
    _check_flags(options, check_suffix(path))
    lab = Lab()
    snapshot = _snapshot(options, lab)
    plot = options.plot or ENLARGED.value_in(snapshot.options)
    typed = tuple(name for name, _ in options.option if name != ENLARGED.name)
    request = ExportRequest(snapshot, plot, options.size, typed)
    request = replace(request, rounds=options.rounds, pace=options.pace, all_slides=options.slides)
    # On Windows the usual platform needs no display, and only it finds the system's fonts.
    if sys.platform != "win32":
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    previous = qInstallMessageHandler(lambda *_: None)  # that platform complains of having no windows
    try:
        start_application()
        apply_theme(THEMES[options.theme])
        with progress_bar("Exporting") as progress:
            run_now(export_file(request, path, lab), progress)
    except NeedsPoints as hint:
        raise InputError(f"There are too few points for this export. {hint}") from hint
    finally:
        qInstallMessageHandler(previous)


def _check_flags(options: argparse.Namespace, suffix: str) -> None:
    if suffix == ".gif" and options.round is not None:
        raise InputError("A GIF shows many rounds, so --round does not apply. Choose them with --rounds.")
    if suffix != ".gif" and (options.rounds or options.pace):
        raise InputError("--rounds and --pace are for a .gif.")
    is_chosen = any(getattr(options, name, None) not in (None, "", []) for name in _NOT_FOR_SLIDES)
    if options.slides and (is_chosen or flags.changes_experiment(options)):
        raise InputError(
            "Each slide has its own view and settings, so --slides takes only --size and --theme."
        )


def _snapshot(options: argparse.Namespace, lab: Lab) -> Snapshot:
    document = flags.document_from(options)
    shown = dict(document.options)
    if options.view or options.focus or options.option:  # the file's enlarged plot may not be in that view
        shown.pop(ENLARGED.name, None)
    shown |= dict(options.option) | ({"tab": options.view} if options.view else {})
    if options.focus:
        shown |= _focus(options.focus, options.view, document.experiment)
    position = document.position
    if TAB.value_in(shown) == "tree":
        shown |= _tree_step(document.experiment, shown, options.round, lab)
    elif options.round is not None:
        position = _checked_round(options.round, document.experiment.longest)
    state = SaveState(file=Path(options.file) if options.file else None)
    return replace(Snapshot.of(document, state), position=position, options=shown)


def _focus(keys: list[str], view: str | None, experiment: Experiment) -> dict[str, Any]:
    if view not in (None, "compare"):
        raise InputError(f"--focus is for the Compare tab, and not for --view {view}.")
    if len(keys) > 2:
        raise InputError("At most two models can be set side by side, so give --focus once or twice.")
    for key in keys:
        if reason := MODELS[key].why_unsuitable(experiment.source.task):
            raise InputError(reason)
    return {TAB.name: "compare", FOCUS.name: keys}


def _model_key(text: str) -> str:
    """A model's key, however it is spaced, or the short name that lessons use."""
    name = re.sub(r"[ -]", "_", text.lower())
    return next((key for key, kind in MODELS.items() if name and name == kind.short_name), name)


def _checked_round(position: int, last: int) -> int:
    if not 0 <= position <= last:
        raise InputError(f"--round must be from 0 to {last:,}, not {position}.")
    return position


def _tree_step(experiment: Experiment, shown: dict[str, Any], asked: int | None, lab: Lab) -> dict[str, Any]:
    """The option that puts the Tree tab's own timeline there."""
    if asked is None:
        is_open = TREE_STEP.value_in(shown) is None and experiment.tree.max_splits is None
        return {TREE_STEP.name: END} if is_open else {}
    tree = returned(show_tree(experiment, lab.split(experiment), shown))
    return {(TREE_LINKS if tree.is_pruning else TREE_STEP).name: _checked_round(asked, tree.last)}


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,5})[x×](\d{1,5})", text.lower())
    if not match or any(int(side) not in SIDES for side in match.groups()):
        raise argparse.ArgumentTypeError(f"write it like 1920x1080, each from {SIDES[0]} to {SIDES[-1]}")
    return int(match[1]), int(match[2])


def _rounds(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,8})[-:](\d{1,8})", text)
    if not match or int(match[1]) > int(match[2]):
        raise argparse.ArgumentTypeError("write it like 1-20, the earlier round first")
    return int(match[1]), int(match[2])


def _pace(text: str) -> float:
    with suppress(ValueError):
        if PACES[0] <= float(text) <= PACES[1]:
            return float(text)
    raise argparse.ArgumentTypeError(f"give the seconds for each frame, from {PACES[0]:g} to {PACES[1]:g}")


def _option(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise argparse.ArgumentTypeError("write it like rounds_page=loss")
    with suppress(ValueError):
        value = json.loads(value)
    try:
        if name == SCORECARD.name and isinstance(value, str) and value not in PRESETS:
            raise InputError(f"expected a list of rows, or one of {', '.join(map(repr, PRESETS))}.")
        # An unknown name is refused later, when the page's options can be listed.
        return name, OPTIONS[name].check(value) if name in OPTIONS else value
    except InputError as error:
        raise argparse.ArgumentTypeError(f"{name}: {error}") from error
