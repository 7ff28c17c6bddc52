"""The one support check: does a row's prediction extrapolate from the training rows?

A value beyond the training range counts by how far beyond it lies, times how much its column moves y. The columns'
amounts add up, so many small excesses count like one large one, and a column that does not matter counts for nothing.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from edrcore.arrays import Floats, Ints, row_blocks, sample_rows
from edrcore.methods.linear_model import LinearModel
from edrcore.methods.sample import Sample
from edrcore.tables.schema.encoding import Encoder
from edrcore.tables.schema.levels import POOL

TOLERATED = 0.5  # the amount extrapolated, in units of the held-out error
TOLERATED_DRIFT = 2.0  # the same for what a wild value in any column does to the linear prediction
MIN_NOISE = 0.1  # in standard deviations of y: on near-exact data, a step past the last row is still no cause for doubt
EDGE = 0.05  # standard deviations beyond the range that rounding can explain
MAX_ROWS = 1000
N_DECOYS = 3


@dataclass(frozen=True, eq=False)
class RowSupport:
    column: Ints  # for each row, the input column most at fault, or -1 if the row is supported
    amount: Floats  # by which its prediction may be off on that account, in the coded target's units
    outside: np.ndarray  # (rows, input columns): beyond the training range, or in a category that training lacks

    @property
    def supported(self) -> np.ndarray:
        return self.column < 0

    def __getitem__(self, rows: np.ndarray) -> "RowSupport":
        return RowSupport(self.column[rows], self.amount[rows], self.outside[rows])


@dataclass(frozen=True, eq=False)
class Baseline:
    """What the check needs from all the training rows, of which a model keeps only a sample."""

    linear: LinearModel  # the unweighted one, so that every model of one fit gets the same answer
    error: float  # its held-out root mean square
    low: Floats  # per encoded column
    high: Floats


@dataclass(frozen=True, eq=False)
class Support:
    encoder: Encoder
    baseline: Baseline
    effect: Floats  # how far y moves for one standard deviation; this and the next two are per encoded column
    pool_effect: Floats  # how far the pooled rare categories differ among themselves, on the pool's indicator
    shares: Floats  # of what a forest learns about y
    column_effect: Floats  # per input column: the standard deviation of its effect on y
    source: Ints  # each encoded column's input column
    noise: float

    @classmethod
    def fit(
        cls, encoder: Encoder, sample: Sample, baseline: Baseline, ignored: tuple[str, ...], rng: np.random.Generator
    ) -> "Support":
        """`ignored` names the columns that the model does without."""
        shares, real_shares, forest_error = _relevance(sample, rng)
        noise = min(baseline.error, forest_error)
        variance = sample.y.var(axis=0).mean()
        effect = np.sqrt(real_shares * max(variance - noise**2, 0))
        noise = max(noise, MIN_NOISE * np.sqrt(variance))
        place = {name: at for at, name in enumerate(encoder.columns)}
        source = np.array([place[name] for name in encoder.sources])
        column_effect = np.sqrt(np.bincount(source, effect**2))

        squares = ((sample.y - baseline.linear.predict(sample.train)) ** 2).mean(axis=1)
        pool_effect = np.zeros(len(source))
        for j in np.flatnonzero(encoder.is_indicator):
            if encoder.names[j] == f"{encoder.sources[j]} = {POOL}" and (pooled := sample.train[:, j] > 0).any():
                allowed = baseline.error**2 * (1 + 3 * np.sqrt(2 / pooled.sum()))
                pool_effect[j] = np.sqrt(max(squares[pooled].mean() - allowed, 0))
        # Training says nothing about a column that never varied, so any other value may move y by its whole spread.
        constant = np.bincount(source, baseline.high > baseline.low) == 0
        column_effect[constant & ~np.isin(encoder.columns, ignored)] = np.sqrt(variance)
        return cls(encoder, baseline, effect, pool_effect, shares, column_effect, source, noise)

    @property
    def relevance(self) -> Floats:
        """Each input column's share."""
        return np.bincount(self.source, self.shares).astype(float)

    def check(self, rows: Floats, outside: np.ndarray | None = None) -> RowSupport:
        """`outside` is the encoder's mask of the cells that training never had. Without it, only numbers count."""
        outside = np.zeros((len(rows), len(self.encoder.columns)), bool) if outside is None else outside
        parts = [self._check(rows[block], outside[block]) for block in row_blocks(*rows.shape)]
        return RowSupport(*(np.concatenate(each) for each in zip(*parts, strict=True)))

    def _check(self, rows: Floats, outside: np.ndarray) -> tuple[Ints, Floats, np.ndarray]:
        encoder, baseline, outside = self.encoder, self.baseline, outside.copy()
        inside = rows.clip(baseline.low, baseline.high)
        varies, is_number = baseline.high > baseline.low, ~encoder.is_indicator
        edge = np.where(varies, EDGE, 1e-6 * np.abs(encoder.mean) + 1e-300)
        excess = np.maximum(np.abs(rows - inside) - edge, 0)
        outside[:, self.source[is_number]] = excess[:, is_number] > 0

        starts = np.flatnonzero(np.diff(self.source, prepend=-1))
        amounts = np.add.reduceat((excess * self.effect * is_number) ** 2 + (rows > 0) * self.pool_effect**2, starts, 1)
        unknown = ~(varies & is_number)[starts]  # categories and constants have no "how far"
        amounts[:, unknown] += outside[:, unknown] * self.column_effect[unknown] ** 2
        extrapolated = np.sqrt(amounts.sum(axis=1))
        drift = np.sqrt(((baseline.linear.predict(rows) - baseline.linear.predict(inside)) ** 2).mean(axis=1))

        pushed = self.source[(excess * np.abs(baseline.linear.coef[:-1]).sum(axis=1)).argmax(axis=1)]
        column = np.where(drift > TOLERATED_DRIFT * self.noise, pushed, -1)
        column = np.where(extrapolated > TOLERATED * self.noise, amounts.argmax(axis=1), column)
        return column, np.maximum(extrapolated, drift) * (column >= 0), outside


def _relevance(sample: Sample, rng: np.random.Generator) -> tuple[Floats, Floats, float]:
    """Each encoded column's share of what a forest learns; what is left of it above chance; and the forest's error.

    A forest gives every column some share. A few columns of pure noise, as decoys, show how much.
    """
    rows = sample.independent_rows(rng)  # or the forest would learn who is who from any column
    part = sample.take(rows[sample_rows(len(rows), MAX_ROWS, rng)])
    width = part.train.shape[1]
    features = np.hstack([part.train, rng.standard_normal((len(part.y), N_DECOYS))])
    forest = ExtraTreesRegressor(
        40,
        min_samples_leaf=max(3, len(part.y) // 80),
        max_features=min(features.shape[1], 100),
        bootstrap=True,
        oob_score=True,
        random_state=int(rng.integers(2**31)),
        n_jobs=1,
    ).fit(features, part.y.squeeze())
    real, decoys = np.split(forest.feature_importances_, [width])
    above_chance = np.maximum(real - 2 * decoys.max(), 0)
    error = np.sqrt(np.mean((forest.oob_prediction_.reshape(part.y.shape) - part.y) ** 2))
    return real / (real.sum() or 1), above_chance, float(error)
