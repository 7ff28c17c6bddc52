"""The one grammar for a number: digits, and whatever is written before and after them.

Arrow cuts a whole column into those parts at once. What stands round the digits is then worked out once for each way
of writing it, of which a column has few.
"""

import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from edrcore.arrays import Floats

CURRENCY_SIGNS = "".join(filter(lambda sign: unicodedata.category(sign) == "Sc", map(chr, range(0x10000))))
_SHEET_UNITS = frozenset(["", "%", *CURRENCY_SIGNS])  # with which a spreadsheet still takes a cell for a number
_SPACERS = "'’ \u00a0\u202f\u2009"  # between thousands
DIGITS = rf"[.,]?\d+(?:[.,]\d+|[{_SPACERS}]\d{{3}})*"

_CELL = rf"^(?P<before>\D*?(?:[A-Za-z]\.)?)(?P<digits>{DIGITS})(?:[eE](?P<power>[-+]?\d{{1,3}}))?(?P<after>\D.*|)$"
_BY_DECIMAL_MARK = {
    ".": r"^(\d*|[1-9]\d{0,2}(,\d\d)*(,\d{3})+)(\.\d+)?$",  # in India the groups are pairs
    ",": r"^(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?$",
}
_LONGEST_AFFIX = 80
_CURRENCY = (
    rf"[A-Z]{{0,3}}[{CURRENCY_SIGNS}]|%|(?:USD|EUR|GBP|JPY|CNY|RMB|INR|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|RUB|"
    r"UAH|TRY|ILS|AED|SAR|EGP|NGN|KES|ZAR|BRL|MXN|ARS|CLP|COP|KRW|HKD|TWD|SGD|MYR|IDR|THB|VND|PHP|PKR|BDT|LKR|Rs|Rp|RM|"
    r"kr|Fr|zł|Kč|Ft|lei|KSh|Tk)\.?"
)
_BOUNDS = dict.fromkeys(("<", "less than", "under", "below"), "<")
_BOUNDS |= dict.fromkeys((">", "more than", "over", "above"), ">")
_POWERS = {"thousand": 3, "lakh": 5, "mn": 6, "million": 6, "crore": 7, "bn": 9, "billion": 9}
_LETTER_POWERS = {"k": 3, "m": 6, "b": 9}  # in other columns these letters are units or footnotes
_AFFIX = re.compile(
    rf"""(?P<name>[^\0]*?)(?:(?P<bound>[<>]=?|[≤≥]|(?i:{"|".join(_BOUNDS).replace(" ", "[ ]")}|up[ ]to))[ ]?)?
    (?:(?<!\w)(?P<sign>[-+−–(])[ ]?)?(?:(?P<currency>{_CURRENCY})[ ]?(?P<late_sign>[-−(])?)?
    \0(?:[.,]-?$|/-$|-(?=[a-z])|(?![-._@]\w))(?P<or_more>\+(?!\d))?[ ]?
    (?:(?P<times>(?<=\0)[kKmMbB]|(?i:{"|".join(_POWERS)})s?)(?![\w/]))?
    (?P<unit>.*?)(?P<close>(?(sign)\)|(?(late_sign)\))))?(?P<minus>-)?(?P<note>\(.*\)|\[.*\]|(?:±|\+/?-).+)?""",
    re.VERBOSE,
)
_FRACTION = re.compile(r"\0(?: ?([¼-¾⅐-⅞])|[ -](\d\d?)/([2348]|16|32)\b)")
_ROUGHLY = r"about|around|approx\w*|(?-i:ca?)|est"
_MARK = re.compile(rf"\W*(?:[a-z]|[A-Z] |(?i:{_ROUGHLY})\.? ?)?")  # in front of a number
_LABEL = re.compile(
    rf"(?i)(?!(?:age|day|week|month|year|hour|{_ROUGHLY})\.? ?\0)"
    r"(?:(?!P\d*D?T\0[HMS]).*\w[-_./]?\0.*|#\0|.*\w\.? \0)"
)


@dataclass(frozen=True)
class Numbers:
    """Some texts, cut into their digits and what stands round those. Each field has an entry for each text."""

    with_point: Floats  # the value if the point is the decimal mark, or NaN
    with_comma: Floats
    power: np.ndarray  # of ten, which the value includes: -2 for per cent, 3 for "k"
    unit: np.ndarray  # with all else that is written on the number: only its column shows which is which
    bound: np.ndarray  # "<", ">", "=" for a bound that the value may equal, or "-" for a minus after the digits
    has_remark: np.ndarray  # one in brackets, or a margin of error
    has_name: np.ndarray  # a word in front, as "pH 7.4" has
    is_label: np.ndarray  # written as codes are: "S1017", "Store 12"

    @classmethod
    def of(cls, texts: pa.Array, scaled: bool = False) -> "Numbers":
        """`scaled` says that the K, M or B of "1.2M" multiplies the number."""
        texts = pc.replace_substring_regex(texts, "(?i)^([-+]?)inf(inity)?$", r"\11e999")
        if pc.any(pc.match_substring_regex(texts, "[\uff10-\uff19]")).as_py():  # East Asian digits are full-width
            texts = pc.utf8_normalize(texts, "NFKC")
        before, digits, power, after = (part.fill_null("") for part in pc.extract_regex(texts, _CELL).flatten())
        around = pc.dictionary_encode(pc.binary_join_element_wise(before, after, "\0"))
        affixes = [_Affix(), *(_read_affix(text, scaled) for text in around.dictionary.to_pylist())]
        sign, fraction, *fields = (
            np.array(field, object if isinstance(field[0], str) else None)[around.indices.to_numpy() + 1]
            for field in zip(*affixes, strict=True)
        )
        # The power goes into the text, since multiplying by it would round.
        power = pc.if_else(pc.equal(power, ""), "0", pc.utf8_ltrim(power, "+")).cast(pa.int64())
        power = pa.array(power.to_numpy() + fields[0]).cast(pa.string())
        digits, values = pc.replace_substring_regex(digits, f"[{_SPACERS}]", ""), []
        for mark, other in (".,", ",."):
            fits = pc.and_(pc.match_substring_regex(digits, _BY_DECIMAL_MARK[mark]), pc.not_equal(digits, ""))
            bare = pc.replace_substring(pc.replace_substring(pc.if_else(fits, digits, None), other, ""), mark, ".")
            whole = np.asarray(pc.binary_join_element_wise(bare, power, "e").cast(pa.float64()))
            values.append(sign * (whole + fraction))
        return cls(*values, *fields)

    def values(self, decimal: str) -> Floats:
        """With this decimal mark or, for a text that cannot be read so, with the other."""
        own, other = (self.with_point, self.with_comma)[:: 1 if decimal == "." else -1]
        return np.where(np.isnan(own), other, own)

    def shown_decimals(self, among: np.ndarray | bool = True) -> dict[str, int]:
        """Each decimal mark that some text can only be read with, as 1,5 can, commonest first, and such a text."""
        by_point, by_comma = ~np.isnan(self.with_point) & among, ~np.isnan(self.with_comma) & among
        only = sorted([(".", by_point & ~by_comma), (",", by_comma & ~by_point)], key=lambda pair: -pair[1].sum())
        return {mark: int(rows.argmax()) for mark, rows in only if rows.any()}

    @property
    def reads_both_ways(self) -> np.ndarray:
        return (self.with_point < self.with_comma) | (self.with_point > self.with_comma)

    @property
    def is_sheet_number(self) -> np.ndarray:
        """Whether a spreadsheet would take the text for a number."""
        is_bare = pd.Index(self.unit, dtype=object).isin(_SHEET_UNITS) & np.isin(self.bound, ["", "-"])
        return is_bare & ~self.has_remark & (self.power <= 0) & ~np.isnan(self.values("."))


class _Affix(NamedTuple):
    """What the text round the digits says: two parts of the value, and then `Numbers`' fields."""

    sign: float = np.nan  # NaN if it makes no number
    fraction: float = 0.0  # of "6 1/2"
    power: int = 0
    unit: str = ""
    bound: str = ""
    has_remark: bool = False
    has_name: bool = False
    is_label: bool = False


def is_number(cell: str) -> bool:
    """Whether one cell is a number or a bound, with no unit but a currency or per cent sign."""
    if not (parts := re.match(_CELL, cell[:_LONGEST_AFFIX])):
        return cell.lower().lstrip("+-") in ("inf", "infinity")
    if parts["before"] in ("", "-") and not parts["after"]:
        return True
    affix = _read_affix(f"{parts['before']}\0{parts['after']}", scaled=False)
    return abs(affix.sign) == 1 and affix.unit in _SHEET_UNITS and not affix.has_remark


def _read_affix(text: str, scaled: bool) -> _Affix:
    """`text` is the cell with a NUL in place of its digits."""
    fraction = 0.0
    if part := _FRACTION.search(text):
        fraction = unicodedata.numeric(part[1]) if part[1] else int(part[2]) / int(part[3])
        text = text.replace(part[0], "\0")
    if len(text) > _LONGEST_AFFIX or not (found := _AFFIX.fullmatch(re.sub(r"\s+", " ", text))):
        return _Affix(is_label=bool(_LABEL.fullmatch(text)))
    parts = found.groupdict("")
    signs, times = parts["sign"] + parts["late_sign"], parts["times"]
    if ("(" in signs) != bool(parts["close"]):
        return _Affix()
    power = _POWERS.get(times.lower().removesuffix("s")) or scaled * _LETTER_POWERS.get(times.lower(), 0)
    after = (parts["unit"] if power else times + parts["unit"]).strip()
    unit = " ".join(filter(None, (parts["name"].strip(), parts["currency"], after)))
    bound = _BOUNDS.get(parts["bound"].lower(), "=" if parts["bound"] or parts["or_more"] else parts["minus"])
    sign, power = -1 if signs.strip("+") or parts["minus"] else 1, power - 2 * ("%" in (after[:1], parts["currency"]))
    is_label = bool(parts["name"] and not parts["currency"] and _LABEL.fullmatch(text))
    has_name = not _MARK.fullmatch(parts["name"])
    return _Affix(sign, fraction * 10.0**power, power, unit, bound, bool(parts["note"]), has_name, is_label)
