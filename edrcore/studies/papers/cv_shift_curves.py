"""Error against the ridge penalty, as each selector sees it (Kouw & Loog).

The model is always unweighted ridge. A selector is a way to score its penalties, and chooses the one that scores best.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from edrcore.arrays import Floats
from edrcore.weights.estimate import METHODS, weights_from_encoded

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


@dataclass(frozen=True, eq=False)
class RidgePath:
    """(X'X + penalty I)⁻¹X'Y for every penalty, from one SVD. Y has a column for each output."""

    penalties: Floats
    coefficients: Floats  # (penalties, features, outputs)

    @classmethod
    def fit(cls, X: Floats, Y: Floats, penalties: Floats) -> "RidgePath":
        left, values, right = np.linalg.svd(X, full_matrices=False)
        shrunk = values / (values**2 + penalties[:, None])
        return cls(penalties, right.T @ (shrunk[:, :, None] * (left.T @ Y)))

    def losses(self, X: Floats, Y: Floats) -> Floats:
        """Squared errors, shape (penalties, rows)."""
        return ((X @ self.coefficients - Y) ** 2).mean(axis=2)


def penalty_text(penalty: float) -> str:
    return f"{float(f'{penalty:.3g}'):,g}"


def estimated_weights(
    validation: Floats, target: Floats, rng: np.random.Generator, methods: Sequence[str] = WEIGHTED
) -> dict[str, Floats]:
    weights = {name: weights_from_encoded(validation, target, name, rng) for name in methods}
    return {"unweighted": np.ones(len(validation)), **weights}


def validation_errors(losses: Floats, weights: Mapping[str, Floats]) -> dict[str, Floats]:
    return {name: losses @ own / own.sum() for name, own in weights.items()}


def imputed_error(path: RidgePath, target: Floats, expected: Floats, noise: float) -> Floats:
    """The target error if its labels had these expected values and this variance, which only lifts the curve."""
    return path.losses(target, expected).mean(axis=1) + noise


def as_curves(path: RidgePath, errors: Mapping[str, Floats], log_spaced: bool = False) -> Curves:
    ordered = {name: errors[name] for name in SELECTORS if name in errors}
    return Curves(pd.DataFrame(ordered, index=pd.Index(path.penalties, name="penalty")), log_spaced)
