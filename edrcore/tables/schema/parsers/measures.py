"""Amounts in units that convert, alone or in a sum: `900 g`, `3h 15m`, `5'11"`, `1:06:40` or `PT45M`."""

import re
from collections.abc import Sequence

import numpy as np

from edrcore.tables.names import name_key
from edrcore.tables.schema.parsers.grammar import DIGITS

Terms = list[tuple[str, str]]  # the digits and the unit of each part of a sum

_TIME = {"ms": 1e-3, "s sec second 秒": 1, "min minute 分 分钟": 60, "h hr hour std 時間 小时": 3600}
_TIME |= {"d day": 86_400, "w wk week": 604_800}
_LENGTH = {"mm": 1, "cm": 10, "m metre meter": 1e3, "km kms": 1e6, "mi mile": 1_609_344, "yd yard": 914.4}
_MASS = {"mg": 1e-3, "g gm gram": 1, "kg kilogram": 1e3}
_MASS |= {"oz ounce": 28.349523125, "lb pound": 453.59237, "st stone": 6350.29318}
_SIZES: tuple[dict[str, float], ...] = (  # "m" is a minute, a metre or a month, according to the units beside it
    _TIME | {"m": 60},
    _LENGTH | {"in inch inche \" '' ”": 25.4, "ft foot feet ' ’": 304.8},
    _TIME | {"m mo mth month": 2_629_800, "y yr year": 31_557_600},
    _MASS,
    {"ml": 1, "cl": 10, "dl": 100, "l litre liter": 1e3},
    {"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12},
)
_FAMILIES = [{unit: size for units, size in family.items() for unit in units.split()} for family in _SIZES]
_NEXT_UNIT = {"h": "min", "hr": "min", "min": "s", "'": "in", "’": "in", "ft": "in"}  # of the 30 in "1h30"
_TERM = re.compile(rf"({DIGITS})\s*([^\W\d_]+|''|[\"'’”]|$)\.?[\s,]*(?:and\s+)?")
_DAYS = r"(\d+)(?: ?d(?:ays?)?,? ?|[-.](?=\d\d:\d\d:))"
_CLOCK = re.compile(rf"-?(?:{_DAYS})?(\d+):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?(?: ?([ap])\.?m\.?)?", re.I)
_PRIMES = re.compile(r"(\d+)['’] ?(\d\d)(?:''|[\"”])?")  # feet and inches, or minutes and seconds


def unit_key(unit: str) -> str:
    """What "Year", "years" and "years." share."""
    return re.sub(r"(?<=\w\w)s\b|\.", "", name_key(unit))


def unit_words(unit: str) -> set[str]:
    """A raised digit marks a footnote, unless it follows a letter, as in m²."""
    return set(re.findall(r"\w+|\S", unit_key(re.sub("(?<![a-z])[¹²³⁴-⁹]", "*", unit))))


def terms_of(text: str, in_minutes: bool) -> Terms:
    """The parts of an amount, or none. `in_minutes` says that 47:12 is minutes and seconds."""
    if in_minutes and (primes := _PRIMES.fullmatch(text)):
        return [(primes[1], "min"), (primes[2], "s")]
    if clock := _CLOCK.fullmatch(text):
        days, first, second, third, fraction, half = clock.groups("")
        if not (third or half or days) and (in_minutes or fraction):
            first, second, third = "0", first, second
        first = str(int(first) % 12 + 12 * (half.lower() == "p")) if half else first
        return [(first, "h"), (second, "min"), (f"{third or 0}{fraction}", "s"), (days or "0", "d")]
    text = re.sub(r"^-|^P(\d+D)?T(?=\d)", r"\1", text)
    terms: Terms = []
    while text and len(terms) < 5 and (term := _TERM.match(text)):
        terms.append((term[1], unit_key(term[2]) or _NEXT_UNIT.get(terms[-1][1] if terms else "", "")))
        text = text[term.end() :]
    return [] if text or not sizes_in(terms[0][1] if terms else "", terms) else terms


def sizes_in(unit: str, terms: Terms) -> list[float]:
    """The size of each term's unit in `unit`, or none if they do not convert."""
    family = next((each for each in _FAMILIES if unit in each and all(own in each for _, own in terms)), None)
    return [family[own] / family[unit] for _, own in terms] if family else []


def nearest_unit(terms: Terms, size: float) -> str:
    """Which of a sum's units a bare number of this size is in: beside "1h 30m", 45 is minutes and 2 is hours."""
    numbers = [float(re.split(r"\D", digits)[0] or 0) for digits, _ in terms]
    sizes = {unit: np.dot(sizes_in(unit, terms), numbers) for _, unit in terms}
    return min(sizes, key=lambda unit: abs(np.log((sizes[unit] + 1e-9) / size)))


def clock_forms(texts: Sequence[str]) -> tuple[list[str], bool]:
    """A time with two parts and one with three, if there are both, and whether the short ones start with minutes.

    They do unless their first numbers could be the long ones' hours, as with 08:30 beside 14:05:31. So does 5'42",
    where many of the second numbers are too large for inches.
    """
    clocks = [clock for text in texts if ":" in text and (clock := _CLOCK.fullmatch(text)) and not clock[6]]
    short, long = ([clock for clock in clocks if bool(clock[4]) == is_long] for is_long in (False, True))
    if not (short and long):
        return [], sum(int(found[2]) > 12 for found in map(_PRIMES.fullmatch, texts) if found) > len(texts) / 3
    firsts = [int(clock[2]) for clock in short]
    return [short[0][0], long[0][0]], bool(np.quantile(firsts, 0.9) > max(int(clock[2]) for clock in long) + 2)
