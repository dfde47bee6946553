"""A fourth model, with a setting of its own, as a contributor would write it in engine/ensembles."""

from dataclasses import dataclass
from typing import ClassVar

from engine import settings
from engine.ensembles.ensemble import Ensemble
from engine.ensembles.model import setting_field
from engine.ensembles.random_forest import RandomForest

STUMPS = settings.Number(
    "stumps",
    "Stumps",
    "How many are averaged.",
    1,
    500,
    default=9,
    before_it_existed=4,
    section="Stumps",
    is_folded=False,
)


@dataclass(frozen=True)
class BaggedStumps(Ensemble):
    stumps: int = setting_field(STUMPS)
    seed: int = setting_field(settings.SEED)

    key, title, label = "bagged_stumps", "Bagged stumps", "bagged stumps"
    colours: ClassVar = {"light": "#8a6d00", "dark": "#e0c040"}
    member_name, size_field = "stump", "stumps"
    has_out_of_bag = True

    def builder(self, train):
        return RandomForest(depth=1, features_per_split=len(train.columns), seed=self.seed).builder(train)

    def details(self, train):
        return ["depth 1"]
