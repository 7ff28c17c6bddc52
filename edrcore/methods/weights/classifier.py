"""The odds of a logistic regression that tells test rows from training rows (Bickel, Brückner & Scheffer 2007).

Squared columns join in when they help, since a linear logit cannot see a change of spread.
"""

from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression, RidgeCV

from edrcore.arrays import Floats
from edrcore.methods.weights.validation import Ratios, bounded_exp, shuffled_sample, validated_ratio

RIDGES = np.logspace(0.5, 5, 10)
# C times the ridge. Near even odds the logistic loss is least squares over 4; far from them it needs a lighter penalty.
C_TIMES_RIDGE = np.array([4, 80])

# liblinear is the quickest on small tables. A large scaling keeps its penalty off the intercept.
logistic = partial(LogisticRegression, solver="liblinear", intercept_scaling=100, random_state=0)


def classifier(train: Floats, test: Floats, rng: np.random.Generator) -> Floats:
    # Least squares has every leave-one-out error in closed form, so it finds the penalty's rough size cheaply.
    rows, is_test, balance = stack(shuffled_sample(train, rng), shuffled_sample(test, rng))
    Cs = C_TIMES_RIDGE / RidgeCV(RIDGES).fit(with_squares(rows), is_test, balance).alpha_

    def fit(train: Floats, test: Floats) -> Ratios:
        models = [logistic(C=C).fit(*stack(train, test)) for C in Cs]
        return lambda rows: bounded_exp(np.column_stack([rows @ m.coef_[0] + m.intercept_ for m in models]))

    return validated_ratio(fit, train, test, rng, [np.asarray, with_squares])


def stack(train: Floats, test: Floats) -> tuple[Floats, Floats, Floats]:
    """All the rows, whether each is a test row, and row weights under which the two tables count alike."""
    sizes = np.array([len(train), len(test)])
    return np.vstack([train, test]), np.repeat([0.0, 1.0], sizes), np.repeat(sizes.mean() / sizes, sizes)


def with_squares(rows: Floats) -> Floats:
    return np.hstack([rows, rows**2 / 2])
