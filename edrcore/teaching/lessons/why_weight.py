"""Lesson 1: one feature, a curved rule, and a straight line that can be right in one place only."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import norm

from edrcore.arrays import Floats
from edrcore.methods.losses import Squared
from edrcore.methods.solver.linear import fit_linear, scores_of
from edrcore.methods.weights.estimate import weights_from_encoded
from edrcore.teaching.lessons.view import N_ROWS, Takeaway, View, beats, compare

TEST_SPREAD = 0.35  # the training rows are standard normal
MAX_CENTRE = 3.5
NOISE = 0.15
PENALTY = 1e-3
FEW_ROWS = 10


@dataclass(frozen=True, eq=False)
class Dragged:
    centre: float
    weighted: View
    unweighted: View

    def exact_ratio(self, x: Floats) -> Floats:
        """The test density over the training density, which the weights estimate."""
        return norm.pdf(x, self.centre, TEST_SPREAD) / norm.pdf(x)

    @property
    def reading(self) -> Takeaway:
        error, baseline, effective = self.weighted.error, self.unweighted.error, self.weighted.effective_rows
        outcome = "Weights help here" if beats(error, baseline) else "Weights do not help here"
        evidence = (
            f"The weighted line’s test error is {error:.2f}, {compare(error, baseline)} the "
            f"unweighted line’s {baseline:.2f}. The {N_ROWS} training rows count as about {effective:.0f}."
        )
        if (beyond := self.weighted.share_beyond) > 0.5:
            outside = f"{beyond:.0%} of the test rows lie beyond every training row"
            if beats(error, baseline):
                return Takeaway(f"{outcome}, but only the test labels show it: {outside}.", evidence)
            return Takeaway(f"{outcome}: {outside}.", evidence)
        if effective < FEW_ROWS:
            return Takeaway(f"{outcome}. They lean on so few rows that new data can change the line a lot.", evidence)
        return Takeaway(f"{outcome}.", evidence)


def shift_to(centre: float, seed: int) -> Dragged:
    """One seed gives the same rows at every centre, so the test rows slide instead of being drawn again."""
    rng = np.random.default_rng(seed)
    train = rng.standard_normal((N_ROWS, 1))
    test = centre + TEST_SPREAD * rng.standard_normal((N_ROWS // 2, 1))
    train_y, test_y = (np.sin(1.5 * x) + NOISE * rng.standard_normal(x.shape) for x in (train, test))

    def fitted(weights: Floats) -> View:
        predictions = scores_of(test, fit_linear(train, train_y, weights, Squared(), PENALTY))
        return View("x", train[:, 0], train_y[:, 0], weights, test[:, 0], test_y[:, 0], predictions[:, 0])

    return Dragged(centre, fitted(weights_from_encoded(train, test, "ulsif", rng)), fitted(np.ones(N_ROWS)))
