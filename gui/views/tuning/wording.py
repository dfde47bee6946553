"""What the Tuning tab calls a setting. Its own label serves, unless it has better words here."""

from engine.common.wording import counted
from engine.evidence.refitting.sweeps import Sweep, Value
from engine.settings import SETTINGS

_AXES = {"depth": "tree depth", "forest_depth": "tree depth"}
_PLOTS = {"depth": "Boosting depth", "forest_depth": "Forest depth"}  # lessons and --plot use these


def axis_name(setting: str) -> str:
    return _AXES.get(setting, SETTINGS[setting].label.lower())


def plot_name(setting: str) -> str:
    return _PLOTS.get(setting, SETTINGS[setting].label)


def map_title(sweep: Sweep) -> str:
    members = "rounds" if sweep.model.is_boosted else "forest size"
    return f"{axis_name(sweep.setting).capitalize()} × {members}"


def value_text(setting: str, value: Value) -> str:
    if setting in _AXES:
        return "no depth limit" if value is None else f"depth {value:g}"
    if setting == "features_per_split":
        return f"{counted(value or 0, 'feature')} per split"
    if setting == "learning_rate":
        return f"rate {value:g}"
    return f"{axis_name(setting)} {SETTINGS[setting].show(value)}"
