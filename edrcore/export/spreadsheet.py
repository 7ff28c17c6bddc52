"""CSV that is safe to open in a spreadsheet."""

import csv
import re

import pandas as pd

_FORMULA = re.compile(r"[\t\r]|\s*[-+=@\uff0d\uff0b\uff1d\uff20]")  # some locales take the full-width signs too
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def safe_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8, without the index. Text that could run as a formula gets a leading apostrophe, in the header too."""
    columns = [
        column if pd.api.types.is_numeric_dtype(column) else column.astype(object).map(_inert, na_action="ignore")
        for _, column in frame.items()
    ]
    safe = pd.concat(columns, axis=1).set_axis([_inert(name) for name in frame.columns], axis=1)
    # With this line end, a cell that holds either kind of line break is quoted, so it cannot start a new row.
    return safe.to_csv(index=False, lineterminator=csv.excel.lineterminator).encode()


def _inert(value: object) -> object:
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
