from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from edrcore.core.coding import encode
from edrcore.data.datasets.examples import make_example
from edrcore.data.datasets.sources import ExampleSource
from edrcore.errors import InputError
from edrcore.studies.engine.replicates import (
    MAX_ROWS,
    Draws,
    Resamples,
    size_notes,
    source_for,
    with_training_rows,
)


def test_five_resamples_hold_out_every_row_once_and_never_split_copies_or_groups():
    doubled = with_training_rows(make_example(1, 40), np.arange(80) % 40)
    groups = pd.Series(np.arange(80) // 3)
    problem = replace(doubled, X=doubled.X.reset_index(drop=True), y=doubled.y.reset_index(drop=True), y_test=None)
    for each in (problem, replace(problem, groups=groups.where(groups < 6, groups.index + 100))):
        replicates = [Resamples(each).replicate(repeat, seed=0) for repeat in range(5)]
        assert sorted(np.concatenate([one.ids for one in replicates])) == list(range(80))
        for one in replicates:
            assert not set(one.y) & set(one.problem.y)
            assert each.groups is None or not set(each.groups[one.ids]) & set(one.problem.groups)


def test_rows_that_repeat_by_chance_are_not_grouped():
    coins = pd.DataFrame(np.random.default_rng(0).integers(2, size=(100, 3)))
    problem = replace(make_example(1, 100), X=coins[[0, 1]], y=coins[2], X_test=coins[[0, 1]])
    assert encode(problem)[1].groups is None


def test_a_third_of_the_test_rows_is_set_aside_and_no_fit_gets_labels():
    one = Draws(ExampleSource("1", 60).draw, set_aside=True).replicate(0, seed=0)
    assert (len(one.X), len(one.problem.X_test)) == (20, 40)
    assert not set(one.X.index) & set(one.problem.X_test.index)
    assert one.problem.y_test is None
    assert Resamples(make_example()).replicate(0, seed=0).problem.y_test is None


def test_only_labelled_test_rows_are_scored():
    problem = make_example(1, 30)
    gappy = replace(problem, y_test=problem.y_test.where(problem.y_test.index < 12))
    assert list(Resamples(gappy).replicate(0, seed=0).y) == list(problem.y_test[:12])


def test_large_tables_are_sampled_and_say_so():
    large = make_example(1, MAX_ROWS + 50)
    problem = source_for(large, None, seed=0).problem
    assert "sample of up to 5,000 rows" in size_notes(large)[0].text
    assert len(problem.X) == len(problem.X_test) == len(problem.y_test) == MAX_ROWS


def test_too_few_rows_are_refused():
    with pytest.raises(InputError, match="too few to resample"):
        Resamples(make_example(1, 12))
