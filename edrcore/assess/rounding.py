"""Figures in words, with no more digits than the evidence supports."""

import math

from edrcore.assess.estimates import Interval
from edrcore.tables.names import number


def rounded(value: float, within: Interval) -> str:
    """Two significant digits, or as many more as it takes to tell the interval's ends apart."""
    size, width = abs(value), within.high - within.low
    if not (0 < size < math.inf and 0 < width < math.inf):
        return number(value)
    leading = math.floor(math.log10(size))
    place = max(min(leading - 1, math.floor(math.log10(width))), leading - 5)
    if abs(leading) > 8:
        return f"{value:.{leading - place}e}"
    return f"{round(value, -place):z,.{max(-place, 0)}f}"


def about(interval: Interval) -> str:
    return rounded(interval.estimate, interval)


def ends(interval: Interval) -> str:
    return f"{rounded(interval.low, interval)} to {rounded(interval.high, interval)}"


def span(interval: Interval) -> str:
    return about(interval) if interval.low == interval.high else f"{about(interval)} (90%: {ends(interval)})"


def percent(share: float) -> str:
    return f"{share:+z.1%}" if abs(share) < 0.1 else f"{share:+.0%}"


def relative(change: Interval, base: float) -> str:
    return f"{percent(change.estimate / base)} (90%: {percent(change.low / base)} to {percent(change.high / base)})"


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
