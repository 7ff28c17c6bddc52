import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edrcore.methods.losses import Logistic, Squared
from edrcore.methods.sample import Sample
from edrcore.methods.target import Target
from edrcore.model.encoding import EncodedTables
from edrcore.tables.dataset import Dataset


def sample_of(X, y, X_test=None, groups=None, task="regression"):
    tables = EncodedTables(Dataset(X, y, groups), None if X_test is None else Dataset(X_test), task)
    return tables.sample, tables.notes


@given(st.lists(st.integers(0, 12), min_size=2, max_size=60), st.booleans(), st.integers(0, 99))
def test_folds_hold_out_every_row_once_and_keep_groups_whole(groups, classes, seed):
    rng, groups = np.random.default_rng(seed), np.array(groups)
    y = rng.integers(2, size=(len(groups), 1)).astype(float)
    folds = Sample(y, y, y, Logistic() if classes else Squared(), groups).folds(5, rng)
    assert (np.sum(folds, axis=0) == 1).all()
    assert all(0 < fold.sum() < len(groups) for fold in folds)
    assert len(set(groups)) == 1 or not any(set(groups[fold]) & set(groups[~fold]) for fold in folds)


def test_a_rare_class_is_spread_over_the_folds():
    y = (np.arange(100) < 5).astype(float)[:, None]
    for seed in range(5):
        assert [y[fold].sum() for fold in Sample(y, y, y, Logistic()).folds(5, np.random.default_rng(seed))] == [1] * 5


def test_copies_and_groups_are_linked_and_a_missing_group_stands_alone():
    X = np.random.default_rng(0).normal(size=(12, 2))
    X[11] = X[0]
    sample, notes = sample_of(X, X[:, 0], groups=[*"aabbccdd", None, None, "e", "e"])
    assert pd.factorize(sample.groups)[0].tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4, 5, 0, 0]
    assert "1 exact copy" in notes[0].text


def test_many_copies_of_few_rows_are_copies_but_repeated_coin_tosses_are_not():
    rng = np.random.default_rng(0)
    X, coins = np.tile(rng.normal(size=(20, 3)), (10, 1)), rng.integers(2, size=(200, 4))
    assert sample_of(X, X[:, 0])[0].n_independent == 20
    assert sample_of(coins[:, :3], coins[:, 3])[0].groups is None


def test_a_wild_test_value_is_named_and_kept_out_of_the_sample_but_a_shifted_column_is_not():
    rng = np.random.default_rng(0)
    X, X_test = (pd.DataFrame({"a": rng.random(50), "b": rng.random(50)}) for _ in range(2))
    X_test.loc[6, "a"], X_test["b"] = 9999, X_test["b"] + 100
    sample, (note,) = sample_of(X, X["a"], X_test)
    assert note.text.startswith('Test row 7 has a wild value of "a": 9999,')
    assert sample.test[:, 0].max() < 3 < sample.test[:, 1].min()
    assert X_test.loc[6, "a"] == 9999


@pytest.mark.parametrize("bounds", [(-np.inf, np.inf), (0, np.inf), (-np.inf, 700), (0.1, 600.3)])
def test_a_targets_bounds_come_back_exactly(bounds):
    target = Target.fit(np.linspace(3, 70, 99), "regression", "squared", bounds)
    assert tuple(target.labels(np.array(target.coded_bounds)[:, None])) == bounds
