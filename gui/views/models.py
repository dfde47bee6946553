"""Finding the model that a card is about."""

from engine.ensembles import MODELS
from engine.ensembles.model import Method, Model


def first_model(method: Method) -> type[Model]:
    return next(kind for kind in MODELS.values() if kind.method == method)
