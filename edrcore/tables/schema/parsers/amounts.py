"""Numbers written with something around them: `23.4 kmpl`, `Rs. 1,200`, `<1`, `10+ years` or `1:30:00`."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from edrcore.tables.names import name_key

CURRENCY_SIGNS = "".join(filter(lambda sign: unicodedata.category(sign) == "Sc", map(chr, range(0x10000))))
SPACERS = "'’ \u00a0\u202f\u2009"  # between thousands
CLOCK = "h:mm"  # the unit of durations and times of day, which are read as hours

_CURRENCY_WORDS = (
    "USD|EUR|GBP|JPY|CNY|RMB|INR|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|RUB|UAH|TRY|ILS|AED|SAR|EGP|NGN|KES|ZAR|"
    "BRL|MXN|ARS|CLP|COP|KRW|HKD|TWD|SGD|MYR|IDR|THB|VND|PHP|PKR|BDT|LKR|Rs|Rp|RM|kr|Fr|zł|Kč|Ft|lei|KSh|Tk"
)
_AMOUNT = re.compile(
    rf"(?P<bound>[<>]=?|[≤≥])?\s*(?P<sign>[-+−])?"
    rf"(?:(?P<before>[A-Z]{{0,3}}[{CURRENCY_SIGNS}]|(?:{_CURRENCY_WORDS})\.?)\s*(?P<late_sign>[-−])?)?"
    rf"(?P<digits>[.,]?\d+(?:[.,]\d+|[{SPACERS}]\d{{3}}(?!\d))*)(?:[eE](?P<power>[-+]\d{{1,3}}))?(?P<or_more>\+)?\s*"
    rf"(?P<after>(?:[^\W\d_]|[{CURRENCY_SIGNS}%‰°℃℉\"'/])"
    rf"(?:/\d{{2,4}}|[^\W\d]|[{CURRENCY_SIGNS}°/.·^ ]){{0,14}}(?:(?<=m|t|\^)[23])?)?"
)
_CLOCK = re.compile(r"(-?)(?:(\d+) days?,? )?(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_FORMS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(,\d\d)*(,\d{3})+)(\.\d+)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?"),
}


class Amount(NamedTuple):
    readings: dict[str, float]  # under each decimal mark that the digits allow
    unit: str  # as written
    bound: str  # such as "<", or empty

    @property
    def unit_key(self) -> str:
        """What "Year", "years" and "years." share."""
        return re.sub(r"(?<=\w\w)s$", "", name_key(self.unit).replace(" ", "").replace(".", ""))

    def value(self, decimal: str, step: float) -> float:
        """`step` is how far beyond a strict bound the value is taken to lie."""
        number = self.readings.get(decimal, next(iter(self.readings.values())))
        return number + {"<": -step, ">": step}.get(self.bound, 0)


def parse_amount(text: str) -> Amount | None:
    if clock := _CLOCK.fullmatch(text):
        hours = 24 * float(clock[2] or 0) + float(clock[3]) + int(clock[4]) / 60 + float(clock[5] or 0) / 3600
        return Amount(dict.fromkeys(_FORMS, -hours if clock[1] else hours), CLOCK, "")
    if not (parts := _AMOUNT.fullmatch(text)):
        return None
    digits = re.sub(f"[{SPACERS}]", "", parts["digits"])
    unit = " ".join(filter(None, (parts["before"], parts["after"])))
    sign = "-" if (parts["sign"] or parts["late_sign"]) in ("-", "−") else ""
    exponent = f"e{int(parts['power'] or 0) - 2 * (unit == '%')}"  # per cent is a fraction, as `read_table` gives it
    readings = {
        mark: float(sign + digits.replace(other, "").replace(mark, ".") + exponent)
        for mark, other in (".,", ",.")
        if _FORMS[mark].fullmatch(digits)
    }
    return Amount(readings, unit, parts["bound"] or ("≥" if parts["or_more"] else "")) if readings else None


def shown_decimal(amounts: Iterable[Amount]) -> str | None:
    """The decimal mark of the amounts that can be read in one way only, as 1,5 can and 1,500 cannot."""
    marks = Counter(next(iter(amount.readings)) for amount in amounts if len(amount.readings) == 1)
    return max(marks, key=marks.__getitem__, default=None)
