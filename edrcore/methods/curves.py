"""An additive model: the linear one, plus a linear spline along each direction in which y clearly curves."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from edrcore.arrays import Floats, Ints, in_blocks
from edrcore.methods.linear_model import LinearModel
from edrcore.methods.solver.linear import scores_of
from edrcore.methods.solver.ridge import Validated, Validation
from edrcore.methods.solver.starts import promising_columns

MAX_CURVES = 4
MAX_KNOTS = 9
ROWS_PER_KNOT = 16
SIGNIFICANCE = 0.01  # for a curve, over all the directions that are tried


@dataclass(frozen=True, eq=False)
class Curve:
    """Hinge functions of one direction, less their own linear trend. Beyond the training range they stay level."""

    direction: Floats  # (D,)
    knots: Floats
    span: tuple[float, float]
    trend: Floats  # (2, knots): each hinge's slope and intercept
    scale: Floats

    @classmethod
    def along(cls, direction: Floats, values: Floats, n_knots: int) -> "Curve | None":
        span = float(values.min()), float(values.max())
        ranks = np.rint((np.arange(n_knots) + 0.5) / n_knots * (len(values) - 1)).astype(int)
        knots = np.unique(np.sort(values)[ranks])
        knots = knots[(span[0] < knots) & (knots < span[1])]
        if not len(knots):
            return None
        hinges, centred = np.maximum(values - knots[:, None], 0), values - values.mean()
        slopes = hinges @ centred / (centred @ centred)
        trend = np.array([slopes, hinges.mean(axis=1) - slopes * values.mean()])
        return cls(direction, knots, span, trend, (hinges - slopes[:, None] * centred).std(axis=1) + 1e-6)

    def basis(self, rows: Floats) -> Floats:
        values, (slopes, intercepts) = (rows @ self.direction).clip(*self.span), self.trend[:, :, None]
        return (np.maximum(values - self.knots[:, None], 0) - slopes * values - intercepts).T / self.scale


@dataclass(frozen=True, eq=False)
class Additive:
    curves: tuple[Curve, ...]  # the strongest first
    columns: Ints  # that have a slope of their own; in a wide table the others enter through `ridge`
    ridge: LinearModel
    combined: LinearModel  # on the straight columns and the curves
    held_out: Floats  # predictions for the validation rows

    def predict(self, rows: Floats) -> Floats:
        if not self.curves:
            return self.ridge.predict(rows)
        return in_blocks(self._with_curves, rows, 2 * rows.shape[1])

    def _with_curves(self, rows: Floats) -> Floats:
        straight = straight_design(rows, self.columns, scores_of(rows, self.ridge.coef))
        return self.combined.predict(np.hstack([straight, *(curve.basis(rows) for curve in self.curves)]))

    def curved_part(self, rows: Floats) -> Floats:
        """What the curves add to the scores, which stays bounded; with no columns if there are none."""
        if not self.curves:
            return np.empty((len(rows), 0))
        bases = np.hstack([curve.basis(rows) for curve in self.curves])
        return bases @ self.combined.coef[-1 - bases.shape[1] : -1]


def straight_design(rows: Floats, columns: Ints, ridge_scores: Floats) -> Floats:
    return rows if len(columns) == rows.shape[1] else np.hstack([rows[:, columns], ridge_scores])


def fit_additive(validation: Validation, unweighted: Validated, guides: tuple[Floats, ...] = ()) -> Additive:
    """Curves are looked for along the columns, the linear model's direction and the `guides`."""
    X, y, loss = validation.part.train, validation.part.y, validation.part.loss
    ridge, held_out = LinearModel(unweighted.coef, loss), loss.mean(unweighted.held_out_scores)
    columns = promising_columns(X - X.mean(axis=0), y - y.mean(axis=0))
    straight = straight_design(X, columns, unweighted.held_out_scores)
    axes = (columns[:, None] == np.arange(X.shape[1])).astype(float)
    slanted = [unweighted.coef[:-1, 0], *guides] if X.shape[1] > 1 else []
    n_independent = round(validation.independent_share * len(y))
    n_knots = min(MAX_KNOTS, n_independent // ROWS_PER_KNOT) | 1  # odd, so that one sits at the median
    tried = [curve for each in (*axes, *slanted) if (curve := Curve.along(each, X @ each, n_knots))]
    chosen = _select([curve.basis(X) for curve in tried], straight, y - ridge.predict(X), n_independent)
    if curves := tuple(tried[at] for at in chosen):
        design = np.hstack([straight, *(curve.basis(X) for curve in curves)])
        fitted = validation.on(design).fit(np.ones(len(y)))
        if loss.value(fitted.held_out_scores, y).mean() < loss.value(unweighted.held_out_scores, y).mean():
            return Additive(curves, columns, ridge, LinearModel(fitted.coef, loss), loss.mean(fitted.held_out_scores))
    return Additive((), columns, ridge, ridge, held_out)


def _select(bases: list[Floats], straight: Floats, residuals: Floats, n_independent: int) -> list[int]:
    """Forward selection: add the basis with the most significant likelihood ratio, for as long as one has any."""
    chosen: list[int] = []
    free = n_independent - straight.shape[1] - 1
    if not bases or free < ROWS_PER_KNOT:
        return chosen
    ends = np.cumsum([basis.shape[1] for basis in bases])
    spans = [slice(end - basis.shape[1], end) for end, basis in zip(ends, bases, strict=True)]
    columns = np.vstack([*(basis.T for basis in bases), residuals.T, straight.T, np.ones(len(straight))])
    # The inner products of what is left of every column, once those in use are regressed out.
    gram, n_rows, n_outputs = columns @ columns.T, *residuals.shape
    left, used = slice(ends[-1], ends[-1] + n_outputs), slice(ends[-1] + n_outputs, None)
    while len(chosen) < min(MAX_CURVES, len(bases)):
        gram -= _explained(gram, used, slice(None), n_rows)
        total, margins = gram[left, left].trace() + 1e-12, np.zeros(len(bases))
        for at in set(range(len(bases))) - set(chosen):
            explained = min(_explained(gram, spans[at], left, n_rows).trace() / total, 1 - 1e-12)
            size = bases[at].shape[1]
            needed = chdtri(size * n_outputs, SIGNIFICANCE / len(bases))
            margins[at] = -(free - size) * n_outputs * np.log1p(-explained) - needed
        if margins.max() <= 0:
            break
        chosen.append(int(margins.argmax()))
        used = spans[chosen[-1]]
        free -= bases[chosen[-1]].shape[1]
    return chosen


def _explained(gram: Floats, by: slice, of: slice, n_rows: int) -> Floats:
    """The part of some columns' inner products that a regression on others accounts for."""
    own = gram[by, by]
    ridge = 1e-9 * max(n_rows, own.max()) * np.eye(len(own))  # indicators and hinges may be collinear
    return gram[of, by] @ np.linalg.solve(own + ridge, gram[by, of])
