"""Lesson 3: the solver's own descents on the curve, from two starts, read one step at a time."""

from dataclasses import dataclass

import numpy as np

from edrcore.arrays import Floats
from edrcore.methods.solver.descent import run_restart
from edrcore.methods.solver.search import SCHEDULES
from edrcore.methods.solver.starts import Start
from edrcore.progress import Progress, reporting, silent
from edrcore.teaching.lessons.find_projection import FIRST_ANGLE, Landscape, Place, Point, degrees, direction, turn
from edrcore.teaching.lessons.view import Takeaway

STARTS = FIRST_ANGLE + (np.arange(12) + 0.5) * 15  # evenly spaced
SETTLED = 1.0  # degrees; the last steps are too small to see, and are shown as one
ENDINGS: dict[Place, str] = {
    "bottom": "reaches the bottom",
    "false valley": "is stuck in a false valley",
    "slope": "stops short of the bottom",
}

Path = tuple[Point, ...]


@dataclass(frozen=True, eq=False)
class Descents:
    landscape: Landscape
    paths: dict[str, Path]  # under the names "A" and "B"
    n_bottom: int  # of `STARTS`

    @property
    def last_step(self) -> int:
        return max(map(len, self.paths.values())) - 1

    def up_to(self, step: int) -> dict[str, Path]:
        """A descent that has ended stays where it is."""
        return {name: path[: step + 1] for name, path in self.paths.items()}

    def reading_at(self, step: int) -> Takeaway:
        """Only the last step says how the descents end."""
        a, b = (path[-1] for path in self.up_to(step).values())
        where = f"A is at {degrees(a.angle)} with objective {a.value:.2f}, "
        where += f"and B at {degrees(b.angle)} with {b.value:.2f}."
        if step < self.last_step:
            task = "The solver walks downhill from two starts, and sees only the slope where it stands."
            return Takeaway("Where will A and B end?", f"{task} {where}")
        first, second = (ENDINGS[self.landscape.place_of(end)] for end in (a, b))
        ending = "so does B" if first == second == ENDINGS["bottom"] else f"B {second}"
        is_easy = self.n_bottom == len(STARTS)
        moral = "so one start would do here" if is_easy else "which is why the solver tries several"
        count = f"Of {len(STARTS)} evenly spaced starts, {self.n_bottom} reach the bottom"
        return Takeaway(f"A {first}, and {ending}.", f"{where} {count}, {moral}.")


def descend(landscape: Landscape, progress: Progress = silent) -> Descents:
    """A is the start that falls furthest to the bottom. B is one that fails to or, if none does, a distant one."""
    found = [_angles_from(landscape, start) for start in reporting(STARTS.tolist(), progress)]
    ends = [landscape.at(angles[-1]) for angles in found]
    places = [landscape.place_of(end) for end in ends]
    falls = [landscape.at(start).value - end.value for start, end in zip(STARTS.tolist(), ends, strict=True)]
    order = sorted(range(len(STARTS)), key=lambda i: (_crosses_edge(found[i]), -falls[i]))
    a = min(order, key=lambda i: 0 if places[i] == "bottom" else ends[i].value)
    near_a = turn(STARTS, STARTS[a]) < 40
    b = min((i for i in order if i != a), key=lambda i: (places[i] != "false valley", places[i] != "slope", near_a[i]))
    paths = {name: tuple(map(landscape.at, _visible(found[i]))) for name, i in (("A", a), ("B", b))}
    return Descents(landscape, paths, places.count("bottom"))


def _angles_from(landscape: Landscape, start: float) -> Floats:
    restart = run_restart(landscape.objective, Start("random", direction(start)), SCHEDULES["random"], False)
    turned = np.degrees(np.arctan2(restart.path[:, 1, 0], restart.path[:, 0, 0]))
    return (turned - FIRST_ANGLE) % 180 + FIRST_ANGLE


def _visible(angles: Floats) -> list[float]:
    away = np.flatnonzero(turn(angles, angles[-1]) > SETTLED)
    return [*angles[: away.max(initial=0) + 1].tolist(), float(angles[-1])]


def _crosses_edge(angles: Floats) -> bool:
    """Such a descent leaves the picture on one side and comes back on the other, which is hard to follow."""
    return bool((np.abs(np.diff(angles)) > 90).any())
