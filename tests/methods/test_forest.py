import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from edrcore.methods.forest import ExtraTrees


def test_it_predicts_as_the_forest_of_scikit_learn_does():
    rng = np.random.default_rng(0)
    rows, new = rng.normal(size=(2, 200, 3))
    y = np.column_stack([np.abs(rows[:, 0]), rows[:, 1]]) + rng.normal(0, 0.3, (200, 2))
    ours = ExtraTrees.fit(rows, y, 100, min_leaf=3, max_features=30, rng=rng).predict(new)
    peer = ExtraTreesRegressor(100, min_samples_leaf=3, random_state=0).fit(rows, y).predict(new)
    assert np.abs(ours - peer).mean() < 0.04
