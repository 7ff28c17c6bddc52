"""Lesson 3: the whole objective as a curve, and the solver's descents on it.

With two features a direction is one angle, so the curve is the entire search space and not a slice of it. σ, γ and c
are held still, because re-choosing them on the way, as a full fit does, would move the curve under the descent.
"""

from dataclasses import dataclass

import numpy as np

from edrcore.arrays import Floats
from edrcore.data.datasets.examples import make_example
from edrcore.data.problem import Problem
from edrcore.lessons.view import N_ROWS, View, along_direction
from edrcore.model import Target, encode
from edrcore.progress import Progress, silent
from edrcore.solver.descent import run_restart
from edrcore.solver.objective import Objective, Tuning
from edrcore.solver.search import SCHEDULES
from edrcore.solver.starts import Start

# 0° is X1 and 90° is X2. Opposite directions are one projection, so half a turn covers them all; cutting it here
# keeps both valleys away from the edges.
FIRST_ANGLE, LAST_ANGLE = -45, 135
ANGLES = np.arange(FIRST_ANGLE, LAST_ANGLE + 1)
TUNING = Tuning(sigma=0.5, gamma=0.03, penalty=1e-3)
N_STARTS = 12
NEAR_FLOOR = 2  # degrees
NEAR_BEST = 0.05  # share of the landscape's height


@dataclass(frozen=True, eq=False)
class _HeldObjective(Objective):
    def tune(self, A: Floats) -> Tuning:
        return TUNING


@dataclass(frozen=True, eq=False)
class Point:
    angle: float
    loss_term: float
    variance_term: float
    view: View

    @property
    def value(self) -> float:
        return self.loss_term + self.variance_term


@dataclass(frozen=True, eq=False)
class Terrain:
    """The objective of one data set at one λ."""

    problem: Problem
    target: Target
    objective: Objective

    @classmethod
    def build(cls, seed: int, lam: float) -> "Terrain":
        problem = make_example(1, N_ROWS, n_nuisance=0, random_state=seed)
        _, target, sample = encode(problem.X, problem.y, problem.X_test, problem.task)
        return cls(problem, target, _HeldObjective.build(sample, 1, lam, np.random.default_rng(seed)))

    def at(self, angle: float) -> Point:
        found = self.objective.evaluate(direction(angle), TUNING)
        view = along_direction(self.problem, self.target, self.objective.sample, found)
        return Point(angle, found.loss_term, found.variance_term, view)

    def descend(self, angle: float) -> Floats:
        """The angle at each of the solver's iterates."""
        restart = run_restart(self.objective, Start("random", direction(angle)), SCHEDULES["random"], False)
        turned = np.degrees(np.arctan2(restart.path[:, 1, 0], restart.path[:, 0, 0]))
        return (turned - FIRST_ANGLE) % 180 + FIRST_ANGLE


@dataclass(frozen=True, eq=False)
class Landscape:
    terrain: Terrain
    loss_terms: Floats  # one for each of ANGLES
    variance_terms: Floats
    good: tuple[Point, ...]
    stuck: tuple[Point, ...] | None  # None when no start ends in a higher valley
    n_good: int  # of N_STARTS

    @property
    def values(self) -> Floats:
        return self.loss_terms + self.variance_terms

    def reading_at(self, point: Point) -> str:
        here = (
            f"At {point.angle:.0f}° the objective is {point.value:.2f} "
            f"(loss {point.loss_term:.2f} + uneven weights {point.variance_term:.2f})"
        )
        lowest = f"{self.values.min():.2f} at {ANGLES[self.values.argmin()]}°"
        if _is_deep(self.values, point.value):
            return f"{here}: you are at the bottom of the deepest valley, whose lowest point is {lowest}."
        if _in_higher_valley(self.values, point.angle):
            return f"{here}: a valley, but a false one, because the lowest point is {lowest}."
        return f"{here}; keep turning, because the lowest point is {lowest}."

    @property
    def descents_reading(self) -> str:
        tally = f"{self.n_good} of {N_STARTS} evenly spaced starts reach the bottom"
        if self.stuck is None:
            return f"Here no start is caught in a false valley, and {tally}: start A {_journey(self.good)}."
        return (
            f"Start A {_journey(self.good)}, while start B {_journey(self.stuck)}, stuck in a false valley; "
            f"{tally}, which is why the solver tries several."
        )


def direction(angle: float) -> Floats:
    return np.array([[np.cos(np.radians(angle))], [np.sin(np.radians(angle))]])


def survey(seed: int, lam: float, progress: Progress = silent) -> Landscape:
    """The curve, with the good and the stuck descent that fall furthest among those from evenly spaced starts."""
    terrain = Terrain.build(seed, lam)
    curve = [terrain.objective.evaluate(direction(angle), TUNING) for angle in ANGLES.tolist()]
    values = np.array([each.value for each in curve])
    progress(0.5)
    starts = FIRST_ANGLE + (np.arange(N_STARTS) + 0.5) * 180 / N_STARTS
    descents = [tuple(terrain.at(angle) for angle in terrain.descend(start)) for start in starts]
    descents.sort(key=lambda path: (_crosses_edge(path), path[-1].value - path[0].value))
    good = [path for path in descents if _is_deep(values, path[-1].value)]
    stuck = [path for path in descents if _in_higher_valley(values, path[-1].angle)]
    return Landscape(
        terrain,
        np.array([each.loss_term for each in curve]),
        np.array([each.variance_term for each in curve]),
        good=good[0] if good else min(descents, key=lambda path: path[-1].value),
        stuck=stuck[0] if stuck else None,
        n_good=len(good),
    )


def _crosses_edge(path: tuple[Point, ...]) -> bool:
    """Such a descent leaves the picture on one side and comes back on the other, which is hard to follow."""
    return bool((np.abs(np.diff([point.angle for point in path])) > 90).any())


def _is_deep(values: Floats, value: float) -> bool:
    return value <= values.min() + NEAR_BEST * np.ptp(values)


def _in_higher_valley(values: Floats, angle: float) -> bool:
    ring = values[:-1]  # the last angle is the first again
    floors = np.flatnonzero((ring <= np.roll(ring, 1)) & (ring <= np.roll(ring, -1)))
    near = floors[np.abs((ANGLES[floors] - angle + 90) % 180 - 90) <= NEAR_FLOOR]
    return any(not _is_deep(values, value) for value in ring[near])


def _journey(path: tuple[Point, ...]) -> str:
    return f"ends at {round(path[-1].angle)}° with objective {path[-1].value:.2f}"
