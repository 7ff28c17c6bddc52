"""The one segment of the rows, if any, in which labelled test rows depart from a model more than training rows do.

A model misfits some segments from the start. So each segment's effect among the labels is set against its effect among
the held-out training rows, and the largest contrast is judged by permutation, which allows for the many segments tried.
"""

from dataclasses import dataclass

import numpy as np

from edrcore.arrays import Floats
from edrcore.methods.sample import by_class
from edrcore.methods.target import Target

SIGNIFICANCE = 0.05
N_PERMUTATIONS = 400
MIN_ROWS = 3  # on each side of a segment's edge
CLIP = 3.0  # standard deviations, so that one wild label makes no segment


@dataclass(frozen=True, eq=False)
class Residuals:
    """Standardised, with each row's lever: how far its residual moves if the target rises there by a share."""

    values: Floats
    lever: Floats
    overall: Floats  # (n, 2): what a new level and a new slope in every row would do, which is no segment's doing

    @classmethod
    def of(cls, target: Target, predicted: Floats, y: Floats, noise: Floats, column: int = -1) -> "Residuals":
        """All coded. For classes, `column` picks one, and the lever is that of its log-odds."""
        if target.classes is not None:
            chance = by_class(predicted)[:, column].clip(0.02, 0.98)
            deviation = np.sqrt(chance * (1 - chance))
            overall = deviation[:, None] * np.column_stack([np.ones(len(y)), np.log(chance / (1 - chance))])
            return cls((by_class(y)[:, column] - chance) / deviation, deviation, overall)
        amounts = predicted[:, 0] + target.centre / target.scale
        is_amount = np.quantile(amounts, 0.1) >= 0 and amounts.any()
        lever = amounts.clip(0.1 * amounts.mean()) if is_amount else np.ones(len(y))
        overall = np.column_stack([np.ones(len(y)), amounts]) / noise[:, None]
        return cls((y - predicted)[:, 0] / noise, lever / noise, overall)

    def weighted(self, weights: Floats) -> "Residuals":
        """So that training rows stand for the test rows. A model may misfit a segment only where no test row is."""
        root = np.sqrt(weights)
        return Residuals(self.values * root, self.lever * root, self.overall * root[:, None])

    def effects(self, members: np.ndarray) -> tuple[Floats, Floats]:
        """What is left of the residuals and of each segment's lever, (n, segments), once the overall change is out."""
        basis = np.linalg.qr(self.overall)[0]
        values, levers = (each - basis @ (basis.T @ each) for each in (self.values, members * self.lever[:, None]))
        return values.clip(*(CLIP * values.std() * np.array([-1, 1]))), levers


def changed_segment(
    labelled: Residuals, members: np.ndarray, train: Residuals, train_members: np.ndarray, rng: np.random.Generator
) -> tuple[int, float]:
    """The segment that stands out most, as a column of the two masks, and its p-value."""
    counts = members.sum(axis=0)
    if not (tried := np.flatnonzero(np.minimum(counts, len(members) - counts) >= MIN_ROWS)).size:
        return 0, 1.0
    values, levers = labelled.effects(members[:, tried])
    train_values, train_levers = train.effects(train_members[:, tried])
    size, train_size = (np.maximum((each**2).sum(axis=0), 1e-12) for each in (levers, train_levers))
    usual = train_values @ train_levers / train_size
    # The variance of that usual effect, in units of the labels' variance. Without training rows it is unbounded.
    doubt = np.maximum(train_values**2 @ train_levers**2 / train_size**2, train_values.var() / train_size)
    spread = values.var() + 1e-300
    noise = np.maximum(spread / size, 0.5 * (spread / size + doubt * train_size / size))
    contrasts = np.abs(values @ levers / size - usual) / np.sqrt(noise + doubt)
    shuffled = rng.permuted(np.tile(values, (N_PERMUTATIONS, 1)), axis=1)
    by_chance = (np.abs(shuffled @ levers) / np.sqrt(spread * size)).max(axis=1)
    return int(tried[contrasts.argmax()]), float((1 + (by_chance >= contrasts.max()).sum()) / (1 + N_PERMUTATIONS))


def cuts_of(rows: Floats) -> Floats:
    """(segments, 3): a column and two ends, for the rows above each column's quartiles, or above its lowest value."""
    edges = np.vstack([np.quantile(rows, [0.25, 0.5, 0.75], axis=0, method="lower"), rows.min(axis=0)]).T
    is_flag = ((rows == rows.min(axis=0)) | (rows == rows.max(axis=0))).all(axis=0)
    return np.array(
        [(j, edge, np.inf) for j, each in enumerate(edges) for edge in np.unique(each[3:] if is_flag[j] else each[:3])]
    )


def members_of(rows: Floats, cuts: Floats) -> np.ndarray:
    values = rows[:, cuts[:, 0].astype(int)]
    return (cuts[:, 1] < values) & (values <= cuts[:, 2])
