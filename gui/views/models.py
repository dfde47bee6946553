"""Finding the model that a card is about."""

from engine.ensembles import MODELS
from engine.ensembles.model import Method, Model
from engine.experiment import Experiment


def first_model(method: Method) -> type[Model]:
    return next(kind for kind in MODELS.values() if kind.method == method)


def title_of(experiment: Experiment, key: str) -> str:
    """What a model is called with these settings. One that does not suit the data has its usual title."""
    model = experiment.models.get(key)
    return model.title_on(experiment.source.feature_count) if model else MODELS[key].title


def model_titles(experiment: Experiment) -> dict[str, str]:
    return {key: title_of(experiment, key) for key in experiment.models}
