"""From a path or a buffer to bytes, and from bytes to text."""

import gzip
import io
import os
import re
import zlib
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes

from edrcore.errors import InputError
from edrcore.tables.limits import MAX_FILE_MB, check_file_size
from edrcore.tables.names import quote
from edrcore.tables.note import Note

FileSource = str | os.PathLike | bytes | IO
Row = tuple[int, list[str]]  # the line number, and the cells

HEAD_ROWS = 200  # rows from which the layout is worked out
SAVE_AS = "Save the table as CSV or as an Excel .xlsx workbook."

_USUAL = ["utf_8", "utf_16", "cp1252"]
_NO_TEXT = re.compile(rb"\x89PNG|%PDF|\xff\xd8\xff|GIF8[79]a|(?s:.{0,999}?)\0\0\0\0")  # a signature, or binary padding
_OTHERS = "such as cp1250 (Polish, Czech), cp1251 (Russian), cp932 (Japanese) or gbk (Chinese)"


def read_bytes(source: FileSource) -> bytes:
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
    if source.startswith(b"\x1f\x8b"):
        try:
            source = gzip.GzipFile(fileobj=io.BytesIO(source)).read(MAX_FILE_MB * 2**20 + 1)
        except (OSError, EOFError, zlib.error):
            raise InputError("The compressed file is damaged. Save or download it again.") from None
    check_file_size(len(source))
    return source


def decoded(raw: bytes, encoding: str | None, notes: list[Note]) -> IO[str]:
    """The text of a file in `encoding`, which by default is Unicode or else Windows-1252."""
    if _NO_TEXT.match(raw):
        raise InputError(f"The file is not a table: it looks like an image, a document or other data. {SAVE_AS}")
    if encoding is not None:
        try:
            return io.TextIOWrapper(io.BytesIO(raw.decode(encoding).encode()), "utf-8", newline=None)
        except (LookupError, ValueError) as error:
            cause = "The file is not in" if isinstance(error, UnicodeError) else "There is no encoding"
            raise InputError(
                f"{cause} {quote(encoding)}. Set the encoding option to the file's own, {_OTHERS}."
            ) from None
    # Tables look nothing like prose, so no sample is judged, and the first encoding that decodes the file wins.
    match = from_bytes(raw, cp_isolation=_USUAL, steps=1, chunk_size=1, preemptive_behaviour=False).best()
    if match is None:
        raise InputError(f"The file is not in UTF-8, UTF-16 or Windows-1252. Set the encoding option, {_OTHERS}.")
    if match.encoding == "cp1252":
        finding = f"The file is not in Unicode, so Windows-1252 was assumed, which gives {quote(_foreign_word(raw))}"
        notes.append(Note(f"{finding}. If that is garbled, set the encoding option, {_OTHERS}.", warning=True))
    return io.TextIOWrapper(io.BytesIO(raw), match.encoding, newline=None)


def _foreign_word(raw: bytes) -> str:
    """The first word with a character beyond ASCII, as Windows-1252 has it."""
    at = next(re.finditer(rb"[\x80-\xff]", raw)).start()
    words = re.split(rb'[\x00- ,;|"]', raw[max(at - 20, 0) : at + 20])
    return next(word for word in words if not word.isascii()).decode("cp1252")
