"""The command-line options that describe an experiment. Those for settings derive from their descriptions."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, get_args

from engine.cli.progress import progress_bar
from engine.common.errors import InputError
from engine.data.bundled import BUNDLED, bundled_source
from engine.data.by_hand import BY_HAND
from engine.data.previews import named_source
from engine.data.problems import PROBLEMS
from engine.data.source import Source
from engine.ensembles import MODELS
from engine.experiment import COSTS, Experiment
from engine.lessons import is_lesson_file
from engine.saving.document import Document, is_experiment_file, is_model_file
from engine.settings import FEATURES_PER_SPLIT, SETTINGS, Choice, Number, Setting, Switch

if TYPE_CHECKING:  # tables and saving are imported where they are used, so that the window opens without them
    from engine.tables import Table, TableSource
    from engine.tables.options import Precedent

# What a file can leave open: the fields of ReadOptions.
_READING = {
    "decimal": (("point", "comma"), "what 1.234 and 1,234 mean"),
    "dates": (("day-first", "month-first", "year-first"), "what 01/02/03 means"),
    "stray_text": (("missing", "category"), "what a few words in a column of numbers mean"),
    "uneven_rows": (("skip", "pad"), "what to do with rows of the wrong length"),
    "header": (("yes", "no"), "whether the table begins with column names"),
    "encoding": (None, "the code page of a file that is not Unicode, such as cp1250"),
}
_EXAMPLE_FEATURES = 30
_METHODS = ("random", "stratified", "time", "group", "flag")
_FOR_TABLES = ["target", "task", "ignore", "use", "positive", "weight", "exposure"]
_FOR_TABLES += ["validation", "split", "split_column", "shares"]


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)

    def print_help(self, file: object = None) -> None:
        print(self.format_help(), end="")  # argparse would hide a failure to write


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_experiment_options(parser: argparse.ArgumentParser) -> None:
    kinds = "a table (CSV, TSV, xlsx, xls, ods, ARFF, Orange .tab) or an experiment (.elab)"
    parser.add_argument("file", nargs="?", metavar="FILE", help=kinds)
    add, names = parser.add_argument_group("data").add_argument, [*PROBLEMS, *BUNDLED, *BY_HAND]
    add("--dataset", choices=names, metavar="NAME", help=f"built-in data: {', '.join(names)}")
    add("--target", metavar="COL", help="the column to predict")
    add("--task", choices=("regression", "classification"))
    add("--ignore", metavar="COL", action="append", help="leave a column out; may be repeated")
    add("--use", metavar="COL", action="append", help="keep a column that would be left out")
    add("--weight", metavar="COL", help="how much each row counts")
    exposure = "what the target built up over, such as years insured; rates are predicted"
    add("--exposure", metavar="COL", help=exposure)
    add("--positive", metavar="LABEL", help="the class whose probability is reported")
    add("--validation", metavar="FILE", help="validate on this table, and train on all of the first")
    add("--split", choices=_METHODS, help="how rows are split into training, validation and test")
    add("--split-column", metavar="COL", help="the time, group or flag")
    add("--shares", nargs=2, type=float, metavar=("VALIDATION", "TEST"), help="default 0.2 0.2")
    add_reading_options(parser)
    group = parser.add_argument_group("settings")
    for name, setting in SETTINGS.items():
        text = _help(setting).replace("%", "%%")
        if isinstance(setting, Switch):
            group.add_argument(flag(name), action=argparse.BooleanOptionalAction, help=text)
        else:
            words = [
                "N",
                *filter(str.isalpha, [setting.none_means]),
                *["all"] * (setting is FEATURES_PER_SPLIT),
            ]
            shape = "|".join(setting.options if isinstance(setting, Choice) else words)
            group.add_argument(flag(name), metavar=shape, help=text)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    when = "Needed only where a message asks, or a guess is wrong."
    group = parser.add_argument_group("reading a file", when)
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    for name, (choices, text) in _READING.items():
        group.add_argument(flag(name), choices=choices, help=text)


def document_from(options: argparse.Namespace) -> Document:
    """All that FILE and the flags describe. Flags override the settings of an experiment file."""
    given = {name: text for name in SETTINGS if (text := getattr(options, name)) is not None}
    if is_bagging := str(given.get(FEATURES_PER_SPLIT.name)).lower() == "all":
        del given[FEATURES_PER_SPLIT.name]  # it is a number once the data is read
    values = {name: SETTINGS[name].parse(str(text)) for name, text in given.items()}
    if options.file and options.dataset:
        raise InputError("Give a FILE or --dataset, not both.")
    if options.file and is_lesson_file(options.file):
        raise InputError(f"{options.file} is a lesson. Open it in the window, or run lessons --check on it.")
    if options.file and is_model_file(options.file):
        raise InputError(f"{options.file} is a saved model. Apply it to a table with predict.")
    if options.file and is_experiment_file(options.file):
        document = _saved_document(options)
    else:
        document = Document(Experiment().with_source(_source_from(options)))
    if is_bagging:
        values[FEATURES_PER_SPLIT.name] = document.experiment.source.feature_count
    experiment = document.experiment.changed(**values)
    unused = experiment.unused_settings
    for name in values.keys() & {*experiment.source.unused_settings, *COSTS} & unused.keys():
        raise InputError(f"{flag(name)} does not apply here. {unused[name]}")
    _check_rounds(experiment, values)
    sizes = {kind.size_setting().name for kind in MODELS.values()}
    position = None if values.keys() & sizes else document.position
    return replace(document, experiment=experiment, position=position)


def _check_rounds(experiment: Experiment, values: dict[str, Any]) -> None:
    for key, kind in MODELS.items():
        if (setting := kind.round_setting) and values.get(setting.name):
            if reason := kind.why_unsuitable(experiment.source.task):
                raise InputError(f"{flag(setting.name)} does not apply here. {reason}")
            if values[setting.name] > (limit := experiment.models[key].member_count):
                raise InputError(f"{flag(setting.name)} can be at most the number of iterations, {limit:,}.")


def changes_experiment(options: argparse.Namespace) -> bool:
    return any(getattr(options, name) is not None for name in (*SETTINGS, *_FOR_TABLES))


def read_file(
    path: str, options: argparse.Namespace, sheet: str | None = None, precedent: "Precedent | None" = None
) -> "Table":
    from engine.tables import ReadOptions, read_table

    name, answers = Path(path).name, ReadOptions(**{key: getattr(options, key) for key in _READING})
    try:
        with progress_bar(f"Reading {name}") as report:
            return read_table(path, sheet, report, answers, precedent)
    except InputError as error:
        if path != options.file and name not in str(error):  # or the first file would get the blame
            error.args = (f"{name}: {error}",)
        raise


def explain(error: InputError) -> str:
    """One line. If a file is ambiguous, it ends with the flags that settle the question."""
    choices = [f"{flag(vars(error)['option'])} {choice}" for choice in vars(error).get("choices", ())]
    return " ".join(str(error).splitlines()) + f" Add {' or '.join(choices)}." * bool(choices)


def as_flag(setting: Setting, value: object) -> str:
    """What one would type for it."""
    if isinstance(setting, Switch):
        return flag("no_" * (not value) + setting.name)
    return f"{flag(setting.name)} {_written(setting, value)}"


def _written(setting: Setting, value: Any) -> str:
    return setting.show(value) if value is None or isinstance(setting, Switch) else str(value)


def _help(setting: Setting) -> str:
    default = _written(setting, setting.default)
    if setting.on_tables:
        default += f"; for a table, {_written(setting, setting.on_tables(_EXAMPLE_FEATURES))}"
        if isinstance(setting, Number) and setting.counts_features:
            default += f" of {_EXAMPLE_FEATURES} features"
    return f"{setting.help} Default: {default}."


def _saved_document(options: argparse.Namespace) -> Document:
    from engine.saving.files import open_document
    from engine.tables import TableSource
    from engine.tables.weighting import Weighting

    for name in ("sheet", *(() if options.validation or getattr(options, "predict", None) else _READING)):
        if getattr(options, name):
            raise InputError(f"{flag(name)} is for reading a table, but this is an experiment file.")
    with progress_bar(f"Reading {Path(options.file).name}") as report:
        document = open_document(options.file, report)
    source = document.experiment.source
    if not (for_tables := _table_flags(options)):
        return document
    if not isinstance(source, TableSource):
        raise InputError(f"{for_tables[0]} needs a table, but this experiment is on {source.title}.")
    if options.target and source.table[options.target].name != source.target:
        source = source.with_target(options.target)
    task: Any = options.task or ("regression" if options.exposure else source.task)
    if task != source.task:
        source = source.with_task(task)
    for role in get_args(Weighting):
        if name := getattr(options, role):
            source = source.with_weighting(role, name)
    source = _adjusted(source.without(options.ignore or ()), options)
    return replace(document, experiment=document.experiment.with_source(source))


def _source_from(options: argparse.Namespace) -> Source:
    if options.file:
        table = read_file(options.file, options, options.sheet)
    else:
        source = named_source(options.dataset or "moons")
        if not (for_tables := _table_flags(options)):
            return source
        if options.dataset not in BUNDLED:
            kind = "placed by hand" if options.dataset in BY_HAND else "simulated"
            raise InputError(f"{for_tables[0]} needs a table, but {source.title} is {kind}.")
        table = bundled_source(options.dataset).table
    from engine.tables import TableSource

    roles = {"weight": options.weight, "exposure": options.exposure}
    guessed = TableSource.guess(table, options.target, options.task, options.ignore or (), **roles)
    return _adjusted(guessed, options)


def _table_flags(options: argparse.Namespace) -> list[str]:
    return [flag(name) for name in _FOR_TABLES if getattr(options, name)]


def _adjusted(source: "TableSource", options: argparse.Namespace) -> "TableSource":
    validation = read_file(options.validation, options) if options.validation else None
    roles = {source.table[name].name for name in (options.weight, options.exposure) if name}
    for name in roles & {source.table[name].name for name in (*(options.use or ()), *(options.ignore or ()))}:
        raise InputError(f"{name!r} is the weight or the exposure, so --use and --ignore do not apply to it.")
    for name in options.use or ():
        source = source.with_use(name, "category" if source.table[name].kind == "category" else "number")
    if options.positive:
        source = source.with_positive_class(options.positive)
    if options.split_column and not options.split:
        raise InputError("--split-column needs --split time, group or flag.")
    if validation is not None and (options.split or options.shares):
        raise InputError(
            "With --validation all of the first file trains, so --split and --shares do not apply."
        )
    if options.split:
        source = source.with_split(options.split, options.split_column)
    if options.shares:
        source = source.with_shares(*options.shares)
    return source if validation is None else source.with_validation(validation)
