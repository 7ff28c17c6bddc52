"""Error against the ridge penalty, as each selector sees it, and what their choices show (Kouw & Loog).

The model is always unweighted ridge. A selector is a way to score its penalties, and chooses the one that scores best.
Curves are a frame of mean squared errors, with a row for each penalty and a column for each selector that applies.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from edrcore.arrays import Floats
from edrcore.methods.weights.estimate import METHODS
from edrcore.tables.names import number

WEIGHTED = ("gaussian", "kliep", "kmm", "nearest", "ulsif")
SELECTORS = {
    "unweighted": "Unweighted validation",
    **{name: METHODS[name].label for name in WEIGHTED},
    "true": "Exact weights",
    "target": "Test labels (the real error)",
    "imputed": "Imputed labels (our remedy)",
}
STEPS_PER_DECADE = 20
CLOSE = 0.03  # test errors within this share of the lowest one count as equal


class Ridges:
    """The paper's (X'X + penalty I)⁻¹X'Y at each of some penalties, or else at all that make a difference."""

    def __init__(self, X: Floats, Y: Floats, penalties: Floats | None = None) -> None:
        self.penalties = whole_path(X) if penalties is None else penalties
        # `Ridge` takes one penalty for each output, so Y is repeated.
        ridge = Ridge(np.repeat(self.penalties, Y.shape[1]), fit_intercept=False, solver="svd")
        self.ridge = ridge.fit(X, np.tile(Y, len(self.penalties)))

    def errors(self, X: Floats, Y: Floats, weights: Mapping[str, Floats | None]) -> dict[str, Floats]:
        """Each penalty's error on these rows, under each selector's weights."""
        squares = ((self.ridge.predict(X).reshape(len(X), -1, Y.shape[1]) - Y[:, None]) ** 2).mean(axis=2)
        return {name: np.average(squares, 0, each) for name, each in weights.items()}

    def curves(self, errors: Mapping[str, Floats]) -> pd.DataFrame:
        ordered = {name: errors[name] for name in SELECTORS if name in errors}
        return pd.DataFrame(ordered, pd.Index(self.penalties, name="penalty"))


def whole_path(X: Floats) -> Floats:
    """Penalties from next to none to next to infinite, so that no choice is cut short by the grid.

    A penalty scales the fit along each eigenvector of X'X by eigenvalue / (eigenvalue + penalty). A thousandfold beyond
    the eigenvalues on either side, the fit is within 0.1% of least squares or of zero.
    """
    values = np.linalg.svdvals(X)[: np.linalg.matrix_rank(X)] ** 2
    low, high = np.floor(np.log10(values.min(initial=len(X)))) - 3, np.ceil(np.log10(values.max(initial=1))) + 3
    return np.logspace(low, high, int(high - low) * STEPS_PER_DECADE + 1)


def choices_of(repeats: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """For each repeat's curves: each selector's `penalty`, and how far its test error is above the lowest.

    That is `excess_mse`, or `excess_share` as a share of the lowest. Both are missing without test labels. On a
    `whole_path`, `limit` is the penalty with the path's two ends given as 0 and infinity.
    """
    tables = []
    for curves in repeats:
        best, target = curves.to_numpy().argmin(axis=0), curves.reindex(columns=["target"]).to_numpy()[:, 0]
        penalty, limit = curves.index[best], np.r_[0, curves.index[1:-1], np.inf][best]
        excess = {"excess_mse": target[best] - target.min(), "excess_share": target[best] / target.min() - 1}
        tables.append(pd.DataFrame({"selector": curves.columns, "penalty": penalty, "limit": limit, **excess}))
    return pd.concat(tables, ignore_index=True)


def typical(choices: pd.DataFrame) -> pd.DataFrame:
    """By selector: the median `limit`, since penalties span many powers of ten, and the mean `excess_share`."""
    selectors = choices.groupby("selector", sort=False)
    return pd.concat([selectors["limit"].quantile(0.5, "lower"), selectors["excess_share"].mean()], axis=1)


def penalty_text(limit: float) -> str:
    return "no penalty" if limit == 0 else "an infinite penalty" if limit == np.inf else number(limit)


def read_choices(choices: pd.DataFrame) -> tuple[str, str]:
    """The conclusion, and the numbers behind it: for one draw, or for the typical one of several."""
    table = typical(choices)
    limit, excess = table["limit"], table["excess_share"]
    weights, weighted = ("exact weights", "true") if "true" in limit else ("uLSIF’s weights", "ulsif")

    def chosen(name: str) -> str:
        return penalty_text(limit[name]) + f" (test error +{excess[name]:.0%})" * ("target" in limit)

    typically = "typically " * (len(choices) > len(table))
    numbers = (
        f"Plain validation {typically}chooses {chosen('unweighted')}, {weights} choose {chosen(weighted)}, and our "
        f"remedy {chosen('imputed')}."
    )
    if np.isinf(limit.filter(["unweighted", weighted, "imputed", "target"])).any():
        numbers += " An infinite penalty ignores the features."
    if "target" not in limit:
        return "Without test labels, nothing can tell which choice is right, or whether our remedy fails.", numbers
    if excess[weighted] <= CLOSE:
        on_weights = f"Plain validation chooses badly here, and {weights} mend that."
        if excess["unweighted"] <= CLOSE:
            on_weights = "Validation chooses well here, with or without weights."
    elif limit[weighted] < limit["target"]:
        on_weights = f"With {weights}, validation chooses too small a penalty, as the paper finds."
    elif limit[weighted] > limit["target"]:
        on_weights = f"With {weights}, validation chooses too large a penalty, which is not what the paper finds."
    else:
        on_weights = f"With {weights}, validation usually chooses well, but some of its choices are costly."
    best = f"By the test labels, the best choice is {typically}{penalty_text(limit['target'])}."
    return f"{on_weights} {_on_remedy(excess['imputed'], excess[weighted])}", f"{best} {numbers}"


def _on_remedy(excess: float, with_weights: float) -> str:
    if excess <= CLOSE:
        return "Our remedy chooses well."
    if excess > with_weights + CLOSE:
        return "Our remedy fails: it does worse than the weights."
    if excess < with_weights - CLOSE:
        return "Our remedy does better than the weights, but it falls short too."
    return "Our remedy fails to improve on the weights."
