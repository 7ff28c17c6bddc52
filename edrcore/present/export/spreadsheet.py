"""CSV that is safe to open in a spreadsheet. Arrow writes the cells, several times faster than pandas does."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_FORMULA = re.compile(r"[\t\r]|\s*[-+=@\uff0d\uff0b\uff1d\uff20]")  # some locales take the full-width signs too
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def safe_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8, without the index. Text that could run as a formula gets a leading apostrophe, in the header too."""
    joined = pc.binary_join_element_wise(*(_cells(column) for _, column in frame.items()), ",")
    lines = (line or '""' for line in joined.to_pylist())  # a blank line would be no row
    header = ",".join(_cells(pd.Series(frame.columns)).to_pylist())
    return "\r\n".join([header, *lines, ""]).encode()


def inert(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype == float:
        values = column.to_numpy()
        # Arrow and Python differ in how they write whole numbers, and those with an exponent.
        differs = (values == np.floor(values)) | (np.abs(values) < 1e-4) | (np.abs(values) >= 1e10)
        texts = pa.array(values, from_pandas=True).cast(pa.string()).fill_null("")
        return _replaced(texts, differs, map(str, values[differs].tolist()))
    texts = pa.array(column.astype("str").to_numpy(na_value=""), pa.string())
    starts_oddly = pc.match_substring_regex(texts, r"^\W")
    texts = _replaced(texts, starts_oddly, map(inert, texts.filter(starts_oddly).to_pylist()))
    # Some spreadsheets would start a new cell at a semicolon or a tab.
    needs_quotes = pc.match_substring_regex(texts, '[,;\t"\r\n]')
    escaped = pc.replace_substring(texts.filter(needs_quotes), '"', '""').to_pylist()
    return _replaced(texts, needs_quotes, (f'"{text}"' for text in escaped))


def _replaced(texts: pa.Array, mask: np.ndarray | pa.Array, others: Iterable[str]) -> pa.Array:
    return pc.replace_with_mask(texts, mask, pa.array(others, pa.string()))
