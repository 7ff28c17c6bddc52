"""Error against the ridge penalty, as each selector sees it (Kouw & Loog).

The model is always unweighted ridge. A selector is a way to score its penalties, and chooses the one that scores best.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from edrcore.arrays import Floats
from edrcore.methods.weights.estimate import METHODS, weights_from_encoded

WEIGHTED = ("gaussian", "kliep", "kmm", "nearest", "ulsif")
SELECTORS = {
    "unweighted": "Unweighted validation",
    **{name: METHODS[name].label for name in WEIGHTED},
    "true": "Exact weights",
    "target": "Test labels (the real error)",
    "imputed": "Imputed labels (our remedy)",
}


@dataclass(frozen=True, eq=False)
class Curves:
    """`errors` is mean squared error, with a row for each ridge penalty and a column for each selector that applies."""

    errors: pd.DataFrame
    log_spaced: bool = False

    @property
    def choices(self) -> pd.DataFrame:
        """Each selector's `penalty`, and how far its target error is above the lowest one on the grid.

        That is `excess_mse`, or `excess_share` as a share of the lowest. Both are missing without target labels.
        """
        best = self.errors.to_numpy().argmin(axis=0)
        target = self.errors["target"].to_numpy() if "target" in self.errors else np.full(len(self.errors), np.nan)
        penalty, excess = self.errors.index[best], target[best] - target.min()
        table = pd.DataFrame({"selector": self.errors.columns, "penalty": penalty, "excess_mse": excess})
        return table.assign(excess_share=table["excess_mse"] / target.min())


def fit_ridges(X: Floats, Y: Floats, penalties: Floats) -> Ridge:
    """The paper's (X'X + penalty I)⁻¹X'Y at every penalty. `Ridge` takes one for each output, so Y is repeated."""
    ridges = Ridge(np.repeat(penalties, Y.shape[1]), fit_intercept=False, solver="svd")
    return ridges.fit(X, np.tile(Y, len(penalties)))


def squared_errors(ridges: Ridge, X: Floats, Y: Floats) -> Floats:
    """Shape (penalties, rows)."""
    return ((ridges.predict(X).reshape(len(X), -1, Y.shape[1]) - Y[:, None]) ** 2).mean(axis=2).T


def penalty_text(penalty: float) -> str:
    return f"{float(f'{penalty:.3g}'):,g}"


def estimated_weights(
    validation: Floats, target: Floats, rng: np.random.Generator, methods: Sequence[str] = WEIGHTED
) -> dict[str, Floats]:
    weights = {name: weights_from_encoded(validation, target, name, rng) for name in methods}
    return {"unweighted": np.ones(len(validation)), **weights}


def validation_errors(losses: Floats, weights: Mapping[str, Floats]) -> dict[str, Floats]:
    return {name: losses @ own / own.sum() for name, own in weights.items()}


def imputed_error(ridges: Ridge, target: Floats, expected: Floats, noise: float) -> Floats:
    """The target error if its labels had these expected values and this variance, which only lifts the curve."""
    return squared_errors(ridges, target, expected).mean(axis=1) + noise


def as_curves(penalties: Floats, errors: Mapping[str, Floats], log_spaced: bool = False) -> Curves:
    ordered = {name: errors[name] for name in SELECTORS if name in errors}
    return Curves(pd.DataFrame(ordered, index=pd.Index(penalties, name="penalty")), log_spaced)
