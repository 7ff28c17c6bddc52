"""The ZIP file: a manifest, the records with their arrays, and files for people to read."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np

from edrcore import __version__
from edrcore.errors import InputError
from edrcore.saved.records import FORMAT, MIGRATIONS, Reader, Writer

KIND = "edrcore analysis"
MAX_BYTES, MAX_JSON_BYTES = 2 * 2**30, 2**28  # once unpacked
CONTAINS = "This file holds the training and test data and any labels. Share it only with those who may see them."


def packed(contents: Mapping[str, object], readable: Mapping[str, bytes]) -> bytes:
    writer, buffer = Writer(), BytesIO()
    tree = {"contents": {name: writer.encode(value) for name, value in contents.items()}, "records": writer.records}
    manifest = {"kind": KIND, "format": FORMAT, "edrcore": __version__, "contains": CONTAINS}
    with ZipFile(buffer, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("manifest.json", json.dumps(manifest, indent=2))
        archive.writestr("analysis.json", json.dumps(tree, allow_nan=False))
        for name, content in readable.items():
            archive.writestr(name, content)
        for number, array in enumerate(writer.arrays):
            with archive.open(f"arrays/{number}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)
        _check_size(archive, "The analysis is too large to save")
    return buffer.getvalue()


def replace_file(path: Path, content: bytes) -> None:
    """Whatever happens, the path holds the whole of the earlier file or the whole of this one."""
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".saving-") as staging:
            with (draft := Path(staging, "analysis")).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.chmod(0o600)  # it holds the data
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}. Nothing was changed.") from None


@contextmanager
def unpacked(file: Path | IO[bytes], name: str) -> Iterator[dict[str, Any]]:
    """The contents. Whatever goes wrong with them inside the block, too, is put down to the file."""
    try:
        archive = ZipFile(file)
    except BadZipFile:
        raise InputError(f"{name} is no saved analysis, or is cut short: it is not a whole ZIP file.") from None
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}.") from None
    try:
        with archive:
            _check_size(archive, f"{name} is too large to open")
            manifest = json.loads(archive.read("manifest.json")) if "manifest.json" in archive.namelist() else None
            if not isinstance(manifest, dict) or manifest.get("kind") != KIND:
                raise InputError(f"{name} is a ZIP file, but not an analysis that edrcore saved.")
            if manifest["format"] > FORMAT:
                raise InputError(
                    f"{name} was saved by a later edrcore, in format {manifest['format']}. Upgrade edrcore to open it."
                )
            tree = json.loads(archive.read("analysis.json"))
            for earlier in range(manifest["format"], FORMAT):
                tree = MIGRATIONS[earlier](tree)
            reader = Reader(cache(partial(_array, archive)))
            for record in tree["records"]:
                reader.add(record)
            yield {key: reader.decode(value) for key, value in tree["contents"].items()}
    except InputError:
        raise
    except Exception as error:  # damage can show in the ZIP, JSON or NumPy layer, or in any record
        cause = f"{type(error).__name__}: {str(error)[:100]}"
        raise InputError(f"{name} is damaged, and cannot be opened ({cause}).") from None


def _array(archive: ZipFile, number: int) -> np.ndarray:
    return np.load(BytesIO(archive.read(f"arrays/{number}.npy")), allow_pickle=False)


def _check_size(archive: ZipFile, opening: str) -> None:
    size = sum(part.file_size for part in archive.infolist())
    texts = sum(part.file_size for part in archive.infolist() if part.filename.endswith(".json"))
    if size > MAX_BYTES or texts > MAX_JSON_BYTES:
        raise InputError(
            f"{opening}: unpacked, it has {size / 2**20:,.0f} MB. The limit is {MAX_BYTES // 2**20:,} MB, of "
            f"which {MAX_JSON_BYTES // 2**20} may be text."
        )
