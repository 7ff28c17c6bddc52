"""The odds of a logistic regression that tells test rows from training rows (Bickel, Brückner & Scheffer 2007).

Squared columns join in when they help, since a linear logit cannot see a change of spread.
"""

import numpy as np
from sklearn.linear_model import LogisticRegression, RidgeCV

from edrcore.arrays import Floats, row_blocks
from edrcore.weights.validation import sample_both

RIDGES = np.logspace(0.5, 7, 14)
MAX_CELLS = 4_000_000  # of each table


def classifier(train: Floats, test: Floats, rng: np.random.Generator) -> Floats:
    some_train, some_test = sample_both(train, test, max(MAX_CELLS // train.shape[1], 1), rng)
    rows = np.vstack([some_train, some_test])
    is_test = np.arange(len(rows)) >= len(some_train)
    # Least squares has every leave-one-out error in closed form, so it makes the choices for a single logistic fit.
    trials = {expand: RidgeCV(RIDGES).fit(expand(rows), is_test) for expand in (as_they_are, with_squares)}
    expand = max(trials, key=lambda expand: trials[expand].best_score_)
    # Near zero, the logistic loss is least squares times the labels' variance.
    model = LogisticRegression(C=1 / (trials[expand].alpha_ * is_test.var()), max_iter=1000).fit(expand(rows), is_test)
    logits = np.concatenate([expand(train[block]) @ model.coef_[0] for block in row_blocks(*train.shape)])
    return np.exp(logits - logits.max())


def as_they_are(rows: Floats) -> Floats:
    return rows


def with_squares(rows: Floats) -> Floats:
    return np.hstack([rows, rows**2 / 2])
