"""Figures in words, with no more digits than the evidence supports."""

import math
from collections.abc import Sequence
from itertools import pairwise

from edrcore.assess.estimates import Interval
from edrcore.tables.names import number


def rounded(value: float, within: Interval) -> str:
    """Two significant digits, or as many more as it takes to tell the interval's ends apart."""
    if not (0 < abs(value) < math.inf and 0 < within.high - within.low < math.inf):
        return number(value)
    return _written(value, _last_place(value, within))


def running_sum(levels: Sequence[float], within: Interval) -> list[str]:
    """The first level, each step to the next, and the last level, rounded alike so that they add up as written."""
    places = [_last_place(each, within) for each in (levels[0], levels[-1]) if 0 < abs(each) < math.inf] or [0]
    place = max(min(places), max(places) - 1)
    levels = [round(each, -place) for each in levels]
    steps = [_written(after - before, place, "+") if after != before else "0" for before, after in pairwise(levels)]
    return [_written(levels[0], place), *steps, _written(levels[-1], place)]


def _last_place(value: float, within: Interval) -> int:
    leading, width = math.floor(math.log10(abs(value))), within.high - within.low
    if not 0 < width < math.inf:
        return leading - 2
    return max(min(leading - 1, math.floor(math.log10(width))), leading - 5)


def _written(value: float, place: int, sign: str = "") -> str:
    if value and abs(leading := math.floor(math.log10(abs(value)))) > 8:
        return number(value, f"{sign}.{max(leading - place, 0)}e")
    return number(round(value, -place), f"{sign}z,.{max(-place, 0)}f")


def about(interval: Interval) -> str:
    return rounded(interval.estimate, interval)


def ends(interval: Interval) -> str:
    return f"{rounded(interval.low, interval)} to {rounded(interval.high, interval)}"


def span(interval: Interval) -> str:
    return about(interval) if interval.low == interval.high else f"{about(interval)} (90%: {ends(interval)})"


def percent(share: float) -> str:
    return number(share, "+z.1%" if abs(share) < 0.1 else "+.0%")


def relative(change: Interval, base: float) -> str:
    return f"{percent(change.estimate / base)} (90%: {percent(change.low / base)} to {percent(change.high / base)})"


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
