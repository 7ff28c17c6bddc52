"""CSV that is safe to open in a spreadsheet."""

import csv
import re

import pandas as pd

_FORMULA = re.compile(r"[\t\r]|\s*[-+=@\uff0d\uff0b\uff1d\uff20]")  # some locales take the full-width signs too
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")

_OTHER_SEPARATORS = "[;\t]"


def safe_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8, without the index. Text that could run as a formula gets a leading apostrophe, in the header too."""
    columns = [
        column if pd.api.types.is_numeric_dtype(column) else column.astype(object).map(inert, na_action="ignore")
        for _, column in frame.items()
    ]
    header = pd.Series([inert(name) for name in frame.columns], dtype=object)
    return (_lines(header.to_frame().T) + _lines(pd.concat(columns, axis=1))).encode()


def _lines(rows: pd.DataFrame) -> str:
    """Text is quoted if any of it holds a semicolon or a tab, at which some spreadsheets would start a new cell."""
    texts = (column for _, column in rows.items() if not pd.api.types.is_numeric_dtype(column))
    would_split = any(column.astype("str").str.contains(_OTHER_SEPARATORS).any() for column in texts)
    return rows.to_csv(
        index=False,
        header=False,
        quoting=csv.QUOTE_NONNUMERIC if would_split else csv.QUOTE_MINIMAL,
        # With this line end, a cell that holds either kind of line break is quoted, so it cannot start a new row.
        lineterminator=csv.excel.lineterminator,
    )


def inert(value: object) -> object:
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
