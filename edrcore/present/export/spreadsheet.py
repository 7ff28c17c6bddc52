"""CSV that is safe to open in a spreadsheet. Arrow writes the cells, several times faster than pandas does."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

_FORMULA = re.compile(r"[\t\r]|\s*[-+=@\uff0d\uff0b\uff1d\uff20]")  # some locales take the full-width signs too
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def safe_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8, without the index. Text that could run as a formula gets a leading apostrophe, in the header too."""
    first, *others = (_cells(column) for _, column in frame.items())
    lines = sum(("," + cells for cells in others), first).replace("", '""')  # a blank line would be no row
    header = ",".join(_cells(pd.Series(frame.columns)))
    return "\r\n".join([header, *lines.tolist(), ""]).encode()


def inert(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _cells(column: pd.Series) -> pd.Series:
    if column.dtype == float:
        texts = pd.Series(pa.array(column).cast(pa.string()), column.index, "str")
        # Arrow and Python differ in how they write whole numbers, and those with an exponent.
        differs = (column == np.floor(column)) | (column.abs() < 1e-4) | (column.abs() >= 1e10)
        texts[differs] = column[differs].astype("str").to_numpy()
        return texts.fillna("")
    texts = column.astype("str").fillna("")
    starts_oddly = texts.str.match(r"\W")
    texts[starts_oddly] = texts[starts_oddly].map(inert).to_numpy()
    # Some spreadsheets would start a new cell at a semicolon or a tab.
    return texts.mask(texts.str.contains('[,;\t"\r\n]'), '"' + texts.str.replace('"', '""') + '"')
