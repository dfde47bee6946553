import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

from engine.common.errors import InputError
from engine.data.bundled import BUNDLED, bundled_source
from engine.data.source import Sampling

FACTS = {
    "penguins": (344, 6, ("Adelie", "Chinstrap", "Gentoo"), "CC0"),
    "breast_cancer": (569, 30, ("benign", "malignant"), "CC BY 4.0"),
    "concrete": (1030, 8, (), "CC BY 4.0"),
    "co2": (555, 1, (), "Public domain"),
}


@pytest.mark.parametrize("name", BUNDLED)
def test_each_set_is_whole_credited_and_raises_no_false_alarm(name):
    source = bundled_source(name)
    rows, features, classes, licence = FACTS[name]
    assert (len(source.table), source.feature_count, source.classes) == (rows, features, classes)
    assert (source.title, licence in source.description) == (BUNDLED[name], True)
    assert not any(source.split(Sampling(0, 0, 0, 0, seed, 0, 0)).leakage for seed in range(10))


def test_breast_cancer_equals_its_source():
    values = [column.values for column in bundled_source("breast_cancer").table.columns]
    original = load_breast_cancer()
    np.testing.assert_array_equal(values, [*original.data.T, 1 - original.target])


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(InputError, match="penguins"):
        bundled_source("puffins")
