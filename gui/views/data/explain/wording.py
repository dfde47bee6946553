"""The words for Shapley values: their scale, and the link from their sum to a prediction."""

import math

from engine.common.wording import typeset_number
from engine.data.dataset import Schema
from engine.data.features import Feature
from engine.ensembles.explaining import Scale
from engine.evidence.explaining.waterfall import Waterfall
from gui.plots import short_number
from gui.plots.map_plot import show_value

_MOST_CLASSES_SPELLED_OUT = 4


def class_name(schema: Schema, output: int) -> str:
    return schema.class_names[1 if len(schema.classes) == 2 else output]


def prediction_name(schema: Schema, output: int) -> str:
    if not schema.classes:
        return schema.predicted_name
    return f"P({schema.target} = {class_name(schema, output)})"


def scale_name(scale: Scale, schema: Schema, output: int) -> str:
    if scale in ("log-odds", "score"):
        return f"{scale} of {schema.target} = {class_name(schema, output)}"
    return "log of " * (scale == "log") + prediction_name(schema, output)


def show_entry(feature: Feature, value: float) -> str:
    is_number = feature.levels is None and not feature.is_date and not math.isnan(value)
    return short_number(value, 5) if is_number else " ".join(show_value(feature, value).splitlines())


def _decimals(width: float) -> int:
    return max(0, 2 - math.floor(math.log10(width / 2)))


def show_amount(amount: float, width: float, sign: str = "") -> str:
    """All amounts on an axis of this width get the same decimals, so that they can be seen to add up."""
    decimals = _decimals(width)
    if decimals > 7 or abs(amount) >= 1e12:
        return (sign if amount > 0 else "") + short_number(amount)
    return typeset_number(f"{amount:{sign}z,.{decimals}f}")


def show_prediction(schema: Schema, prediction: float) -> str:
    return f"{prediction:.3f}" if schema.classes else short_number(prediction)


def link_text(waterfall: Waterfall, prediction: float, width: float) -> str:
    """The sum, and what turns it into the prediction."""
    schema, scale, decimals = waterfall.fit.schema, waterfall.scale, _decimals(width)
    added = round(waterfall.total, decimals) - round(waterfall.base, decimals)  # to add up as written
    base, change, total = (show_amount(each, width) for each in (waterfall.base, abs(added), waterfall.total))
    summed = f"Base value {base} {'−' if added < 0 else '+'} {change} from the features = {total}"
    name, result = prediction_name(schema, waterfall.output), show_prediction(schema, prediction)
    if scale == "log-odds":
        link = f"1 / (1 + exp({show_amount(-waterfall.total, width)}))"
        return f"{summed}, the log-odds.\n{name} = {link} ≈ {result}"
    if scale == "log":
        return f"{summed}, the log of the prediction.\n{name} = exp({total}) ≈ {result}"
    if scale == "score":
        terms = [f"exp({show_amount(score, width)})" for score in waterfall.class_scores()]
        below = f"Σ exp(score) over all {len(terms)} classes"
        below = below if len(terms) > _MOST_CLASSES_SPELLED_OUT else " + ".join(terms)
        return f"{summed}, this class's score.\n{name} = exp({total}) / ({below}) ≈ {result}"
    return f"{summed}.\nThis sum is the {scale} itself."
