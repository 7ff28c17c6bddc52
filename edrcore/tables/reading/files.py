"""From a path or a buffer to bytes, and from bytes to text."""

import codecs
import io
import os
import re
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes

from edrcore.errors import InputError
from edrcore.tables.limits import MAX_FILE_MB, check_file_size
from edrcore.tables.names import quote
from edrcore.tables.note import Note

Source = str | os.PathLike | bytes | IO
Row = tuple[int, list[str]]  # the line number, and the cells

HEAD_ROWS = 200  # rows from which the layout is worked out
SAVE_AS = "Save the table as CSV or as an Excel .xlsx workbook."

_UNICODE = ["utf_8", "utf_16"]
_OTHERS = "such as cp1250 (Polish, Czech), cp1251 (Russian), cp932 (Japanese) or gbk (Chinese)"


def read_bytes(source: Source) -> bytes:
    if isinstance(source, str | os.PathLike):
        try:
            path = Path(source).expanduser()
            check_file_size(path.stat().st_size)
            with path.open("rb") as file:
                return read_bytes(file)
        except OSError as error:
            raise InputError(f"Cannot open {quote(source, 200)}: {error.strerror}. Check the path.") from None
    if not isinstance(source, bytes):
        start = source.tell() if source.seekable() else None
        try:
            content = source.read(MAX_FILE_MB * 2**20 + 1)
        except UnicodeDecodeError:
            raise InputError(
                "The file was opened in the wrong encoding. Open it in binary, or give its path."
            ) from None
        if start is not None:  # so that it can be read again with other options
            source.seek(start)
        return read_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
    check_file_size(len(source))
    return source


def decoded(raw: bytes, encoding: str | None, notes: list[Note]) -> IO[str]:
    """The text of a file in Unicode, or else in `encoding`, which defaults to Windows-1252."""
    named = "cp1252" if encoding is None else _codec(encoding)
    allowed = [named] if named.startswith("utf") else [*_UNICODE, named]
    # Tables look nothing like prose, so no sample is judged, and the first encoding that decodes the file wins.
    match = from_bytes(raw, cp_isolation=allowed, steps=1, chunk_size=1, preemptive_behaviour=False).best()
    if match is None:
        tried = "UTF-8, UTF-16 or Windows-1252" if encoding is None else quote(encoding)
        raise InputError(f"The file is not a table of text in {tried}. Set the encoding option to its own, {_OTHERS}.")
    if encoding is None and match.encoding == named:
        finding = f"The file is not in Unicode, so Windows-1252 was assumed, which gives {quote(_foreign_word(raw))}"
        notes.append(Note(f"{finding}. If that is garbled, set the encoding option, {_OTHERS}.", warning=True))
    elif encoding is not None and match.encoding != named and not raw.isascii():
        notes.append(Note(f"The file is in Unicode, so the encoding {quote(encoding)} was not needed."))
    return io.TextIOWrapper(io.BytesIO(raw), match.encoding, newline=None)


def _codec(encoding: str) -> str:
    try:
        return codecs.lookup(encoding).name.replace("-", "_").removesuffix("_sig")
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding {quote(encoding)}. Set the encoding option to one {_OTHERS}.") from None


def _foreign_word(raw: bytes) -> str:
    """The first word with a character beyond ASCII, as Windows-1252 has it."""
    at = next(re.finditer(rb"[\x80-\xff]", raw)).start()
    words = re.split(rb'[\x00- ,;|"]', raw[max(at - 20, 0) : at + 20])
    return next(word for word in words if not word.isascii()).decode("cp1252")
