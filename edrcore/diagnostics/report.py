"""`diagnose`: every check on one fit, and the verdict."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from edrcore.arrays import generator, sample_rows
from edrcore.data.schema.encoding import Table
from edrcore.diagnostics.bias import Bias, check_bias
from edrcore.diagnostics.crossfit import cross_fit, held_out_errors
from edrcore.diagnostics.loss import Interval, estimate_losses
from edrcore.diagnostics.rivals import Rival, find_rivals
from edrcore.diagnostics.shift import Shift, check_shift
from edrcore.diagnostics.variance import Variance, check_variance
from edrcore.diagnostics.verdict import HEADLINES, Verdict, judge
from edrcore.errors import InputError
from edrcore.estimators import EDREstimator
from edrcore.evaluation.metrics import METRICS, Metric
from edrcore.model import fingerprint
from edrcore.progress import Progress, part_of, silent
from edrcore.solver.solution import MAX_SEARCH_ROWS
from edrcore.weights.estimate import weights_from_encoded
from edrcore.weights.kernel import mean_one


@dataclass(frozen=True, eq=False)
class Report:
    verdict: Verdict
    reasons: tuple[str, ...]
    next_step: str
    metric: Metric  # "absolute" for regression, "zero_one" for classes
    test_loss: Interval  # 90%
    unweighted_loss: Interval
    difference: Interval  # test_loss minus unweighted_loss: below zero is a gain
    cross_validated_loss: float  # the model's plain mean held-out loss, which ignores the shift
    shift: Shift
    variance: Variance
    bias: Bias
    rivals: tuple[Rival, ...]
    n_rows_checked: int  # training rows; fewer than all in a large table

    @property
    def headline(self) -> str:
        return HEADLINES[self.verdict]

    def __str__(self) -> str:
        return "\n".join([f"{self.headline}.", *(f"- {reason}" for reason in self.reasons), f"Next: {self.next_step}"])


def diagnose(
    model: EDREstimator,
    X: Table,
    y: ArrayLike,
    X_test: Table,
    *,
    groups: ArrayLike | None = None,
    progress: Progress = silent,
) -> Report:
    """Judge a fitted model without test labels. Pass the tables that it was fitted on; it is left as it was."""
    if not isinstance(model, EDREstimator):
        raise InputError("diagnose takes a fitted EDRRegressor or EDRClassifier. From a Pipeline, pass its last step.")
    check_is_fitted(model)
    solution = model._solution
    if not solution.shifted or X_test is None:
        raise InputError("There are no test rows to judge by. Pass X_test both to fit and to diagnose.")
    encoder, target = model._model.encoder, model._model.target
    whole = model._model.sample(X, y, X_test, groups)
    if not np.allclose(fingerprint(whole), model._fingerprint, rtol=1e-7, atol=1e-6):
        raise InputError("X, y or X_test is not the table that the model was fitted on. Pass the same rows, in order.")

    rng = generator(model._seed).spawn(4)[-1]  # the first three are the fit's own
    rows = sample_rows(len(whole.y), MAX_SEARCH_ROWS, rng)
    n_test, sample = len(whole.test), whole.take(rows).thinned(MAX_SEARCH_ROWS, rng)
    del whole
    weights = mean_one(solution.weights[rows])

    held_out = cross_fit(sample, solution.settings, solution.refit, rng, part_of(progress, 0, 0.85))
    metric = METRICS[model._task][0]
    errors, shares = held_out_errors(sample, target, metric, held_out, solution.projection, solution.coef, rng)
    losses = estimate_losses(metric, errors, shares, n_test, sample.groups)
    shift = check_shift(encoder, sample, weights, X_test, rng)
    progress(0.92)
    full_weights = weights_from_encoded(sample.train, sample.test, "ulsif", generator(model._seed))
    variance = check_variance(solution, full_weights, held_out.projections)
    rivals = find_rivals(sample, solution, held_out.projections, encoder.names, target, rng)
    judgement = judge(shift, losses, variance, rivals)
    bias = check_bias(sample, solution.projection, weights, held_out.weights, errors[:, 0], losses.model.estimate, rng)
    progress(1)
    return Report(
        verdict=judgement.verdict,
        reasons=judgement.reasons,
        next_step=judgement.next_step,
        metric=metric,
        test_loss=losses.model,
        unweighted_loss=losses.unweighted,
        difference=losses.difference,
        cross_validated_loss=float(errors[:, 0].mean()),
        shift=shift,
        variance=variance,
        bias=bias,
        rivals=rivals,
        n_rows_checked=len(rows),
    )
