"""The words of the file format. They are fixed here, so that renaming something in the code changes no file."""

FORMAT, VERSION = "ensemble-lab experiment", 1
MANIFEST, TABLES = "experiment.json", "tables.json"

SAMPLING = ("train_size", "validation_size", "noise", "outliers", "seed", "train_draw", "validation_draw")
DEALING = ("seed", "train_draw", "validation_draw")
SETTING_NAMES = (
    *SAMPLING,
    *("learning_rate", "iterations", "depth", "loss", "subsample", "min_leaf", "start", "learner"),
    *("forest_size", "forest_depth", "features_per_split", "forest_min_leaf", "voting"),
    *("metric", "model_draw"),
)
PARTS = ("train", "validation", "test")  # a table's row holds the index of its part
DROPPED = len(PARTS)
ARRAY_TYPES = {"float64": "<f8", "int64": "<i8", "uint8": "u1"}

MOST_SPLITS = 100
MOST_OPENINGS = 5_000
