"""Lesson 3: the whole objective as a curve.

With two features a direction is one angle, so the curve is the entire search space and not a slice of it. σ, γ and c
are held still, because re-choosing them on the way, as a full fit does, would move the curve under the descent.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from edrcore.arrays import Floats
from edrcore.methods.solver.linear import scores_of
from edrcore.methods.solver.objective import Objective, Tuning
from edrcore.methods.target import Target
from edrcore.model.encoding import encode
from edrcore.tables.datasets.examples import make_example
from edrcore.tables.problem import Problem
from edrcore.teaching.lessons.view import N_ROWS, Takeaway, View

# 0° is X1 and 90° is X2. Opposite directions are one projection, so half a turn covers them all; cutting it here
# keeps both valleys away from the edges.
FIRST_ANGLE, LAST_ANGLE = -45, 135
ANGLES = np.arange(FIRST_ANGLE, LAST_ANGLE + 1)
TUNING = Tuning(sigma=0.5, gamma=0.03, penalty=1e-3)
NEAR_FLOOR = 2  # degrees
NEAR_BEST = 0.05  # share of the landscape's height

Place = Literal["bottom", "false valley", "slope"]
CONCLUSIONS: dict[Place, str] = {
    "bottom": "You are at the bottom: no direction is clearly better.",
    "false valley": "This is a valley, but a false one: another is deeper.",
    "slope": "Keep turning: this is not the bottom of a valley.",
}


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
class Landscape:
    """The objective of one data set at each of `ANGLES`."""

    problem: Problem
    target: Target
    objective: Objective
    loss_terms: Floats
    unevenness: Floats  # the weights' mean square

    def priced(self, lam: float) -> "Landscape":
        """λ changes neither the weights nor the model at any one direction, so nothing is fitted again."""
        return replace(self, objective=replace(self.objective, lam=lam))

    @property
    def variance_terms(self) -> Floats:
        return self.objective.lam * self.unevenness

    @property
    def values(self) -> Floats:
        return self.loss_terms + self.variance_terms

    def at(self, angle: float) -> Point:
        found = self.objective.evaluate(direction(angle), TUNING)
        train, test = (rows @ found.projection for rows in (self.objective.sample.train, self.objective.sample.test))
        view = View.of(self.problem, "X1", found.weights, self.target.labels(scores_of(test, found.coef)))
        view = replace(view, axis="Along the direction", train_x=train[:, 0], test_x=test[:, 0])
        return Point(angle, found.loss_term, found.variance_term, view)

    def place_of(self, point: Point) -> Place:
        ring = self.values[:-1]  # the last angle is the first again
        if point.value <= (deep := ring.min() + NEAR_BEST * np.ptp(ring)):
            return "bottom"
        floors = (ring <= np.roll(ring, 1)) & (ring <= np.roll(ring, -1)) & (ring > deep)
        return "false valley" if (turn(ANGLES[:-1][floors], point.angle) <= NEAR_FLOOR).any() else "slope"

    def reading_at(self, point: Point) -> Takeaway:
        rest = float(f"{point.value:.2f}") - float(f"{point.loss_term:.2f}")  # rounded alone, it might not add up
        return Takeaway(
            CONCLUSIONS[self.place_of(point)],
            f"At {degrees(point.angle)} the objective is {point.value:.2f} (loss {point.loss_term:.2f} + uneven "
            f"weights {rest:.2f}). Its lowest point is {self.values.min():.2f}, at "
            f"{degrees(ANGLES[self.values.argmin()])}.",
        )


def direction(angle: float) -> Floats:
    return np.array([[np.cos(np.radians(angle))], [np.sin(np.radians(angle))]])


def degrees(angle: float) -> str:
    return f"{round(angle)}°".replace("-", "−")


def turn(angles: np.ndarray, angle: float) -> Floats:
    """The degrees between each of `angles` and `angle`, as projections."""
    return np.abs((angles - angle + 90) % 180 - 90)


def survey(seed: int) -> Landscape:
    """The curve at λ = 1."""
    problem = make_example(1, N_ROWS, n_nuisance=0, random_state=seed)
    tables = encode(problem)
    sample = tables.sample
    objective = _HeldObjective.build(sample, 1, 1.0, np.random.default_rng(seed))
    curve = [objective.evaluate(direction(angle), TUNING) for angle in ANGLES.tolist()]
    loss_terms, unevenness = np.array([(each.loss_term, each.variance_term) for each in curve]).T
    return Landscape(problem, tables.target, objective, loss_terms, unevenness)
