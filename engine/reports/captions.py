"""An experiment in words, so that a figure can be understood, and made again, away from the window."""

from collections.abc import Mapping, Sequence

from engine.common.wording import counted
from engine.data.source import Split
from engine.evidence.choosing.early_stopping import Ending
from engine.experiment import Experiment
from engine.settings import SETTINGS


def task_text(split: Split) -> str:
    schema = split.schema
    kind = f"{len(schema.classes)} classes" if schema.classes else "a number"
    weighted = f", weighted by {schema.weight}" * bool(schema.weight)
    return f"{schema.predicted_name} ({kind}) from {counted(len(schema.features), 'feature')}{weighted}"


def sampling_text(experiment: Experiment) -> str:
    """The seed, and whichever of the noise, outliers and redraws are in effect."""
    unused = experiment.unused_settings
    names = "noise", "outliers", "seed", "train_draw", "validation_draw", "model_draw"
    values = {name: getattr(experiment, name) for name in names}
    return ", ".join(
        f"{SETTINGS[name].label.lower()} {SETTINGS[name].show(value) if value < 1 else value}"
        for name, value in values.items()
        if name == "seed" or (value and name not in unused)
    )


def data_text(experiment: Experiment, split: Split) -> str:
    sizes = f"{len(split.train):,} training and {len(split.validation):,} validation cases"
    costs = "" if experiment.costs.are_equal else f" {experiment.costs.describe(split.schema.class_names[1])}"
    return f"{experiment.source.title}: {task_text(split)}; {sizes}; {sampling_text(experiment)}.{costs}"


def caption(
    experiment: Experiment,
    split: Split,
    position: int | None = None,
    endings: Mapping[str, Ending] | None = None,
    keys: Sequence[str] = (),
) -> str:
    """The data, then each model as it stands at a place on the timeline, or at its ending if that comes first."""
    models = []
    for key in keys or experiment.models:
        model = experiment.models[key]
        ending = endings[key] if endings else Ending(model)
        count = ending.count_at(position)
        allowed = counted(model.member_count, model.member_name)
        size = f"{count:,} of {allowed}" if count < model.member_count else allowed
        size += f" ({reason})" if (reason := ending.reason(count)) else ""
        models.append(f"{model.title_on(len(split.schema.features))}: {size}, {model.describe(split.train)}.")
    return " ".join([data_text(experiment, split), *models])
