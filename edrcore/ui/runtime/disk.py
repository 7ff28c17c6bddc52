"""The store on disk: a private folder for each browser, with JSON documents and the files that they refer to."""

import hashlib
import json
import logging
import os
import re
import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import numpy as np
from filelock import FileLock
from platformdirs import user_state_path

MAX_BYTES = 2_000_000_000
DIGEST = re.compile("[0-9a-f]{64}")  # a browser's secret, the name of its folder, and of a file in it
FILE = "$file"  # the key by which a document refers to a file
REFERENCE = re.compile(rb'"\$file": "(\w+)"')
EXPIRY = "expiry"  # an empty file, dated when its folder is to go


def store_path() -> Path:
    return Path(os.getenv("EDR_STORE") or user_state_path("edrcore") / "browsers")


class Folder:
    """One browser's part. Its name does not give away the secret that opens it."""

    def __init__(self, secret: str) -> None:
        self.path = store_path() / hashlib.sha256(secret.encode()).hexdigest()
        self._seen: dict[str, str | None] = {}  # each document as it was last read or written
        self._dates: dict[str, int] = {}  # and when it had been written
        self._digests: dict[bytes, str] = {}  # so that an upload is hashed once, and not at every rerun

    def read(self, name: str) -> Any:
        """None if there is no such document."""
        if not (path := self.path / f"{name}.json").exists():
            return None
        self._dates[name] = path.stat().st_mtime_ns
        self._seen[name] = text = path.read_text("ascii", "replace")
        return json.loads(text, object_hook=lambda each: self._read_file(each[FILE]) if FILE in each else each)

    def has_newer(self, name: str) -> bool:
        """Whether another server has written this document since."""
        try:
            return (self.path / f"{name}.json").stat().st_mtime_ns != self._dates.get(name)
        except OSError:
            return False

    def write(self, documents: Mapping[str, Any], seconds: float) -> None:
        """Bring these documents up to date, where None removes one, and keep the folder for `seconds` from now."""
        files: dict[bytes, str] = {}

        def encode(value: object) -> object:
            if isinstance(value, np.generic):
                return value.item()
            if not isinstance(value, bytes):
                raise TypeError(f"A {type(value).__name__} cannot be stored.")
            files[value] = self._digests.get(value) or hashlib.sha256(value).hexdigest()
            return {FILE: files[value]}

        texts = {name: None if each is None else json.dumps(each, default=encode) for name, each in documents.items()}
        self._digests = files
        if not any(texts.values()) and not self.path.exists():
            return
        if sum(map(len, files)) > MAX_BYTES:
            raise OSError(f"The files come to over {MAX_BYTES:,} bytes.")
        with _lock(self.path.parent):
            self.path.mkdir(0o700, exist_ok=True)
            if not (self.path / EXPIRY).exists():
                self._replace(EXPIRY, b"")
            os.utime(self.path / EXPIRY, (time.time() + seconds,) * 2)
            if self._update(texts, files):
                self._drop_unused_files()
                _trim(self.path.parent, spared=self.path)

    def delete(self) -> None:
        if self.path.exists():
            with _lock(self.path.parent):
                shutil.rmtree(self.path)

    def _update(self, texts: Mapping[str, str | None], files: Mapping[bytes, str]) -> bool:
        """Whether anything changed. Files go first, so that no document ever refers to one that is missing."""
        for content, digest in files.items():
            if not (self.path / digest).exists():
                self._replace(digest, content)
        changed = False
        for name, text in texts.items():
            path = self.path / f"{name}.json"
            if text != self._seen.get(name) or (text and not path.exists()):
                if text is None:
                    path.unlink(missing_ok=True)
                else:
                    self._replace(path.name, text.encode())
                    self._dates[name] = path.stat().st_mtime_ns
                self._seen[name], changed = text, True
        return changed

    def _replace(self, name: str, content: bytes) -> None:
        with NamedTemporaryFile(dir=self.path, prefix="partial", delete=False) as file:  # readable by its owner only
            try:
                file.write(content)
                file.close()
                os.replace(file.name, self.path / name)
            finally:
                Path(file.name).unlink(missing_ok=True)

    def _read_file(self, digest: str) -> bytes:
        content = (self.path / digest).read_bytes()
        if hashlib.sha256(content).hexdigest() != digest:
            raise ValueError("A stored file is damaged.")
        self._digests[content] = digest
        return content

    def _drop_unused_files(self) -> None:
        used = {name for path in self.path.glob("*.json") for name in REFERENCE.findall(path.read_bytes())}
        for path in self.path.iterdir():
            if path.suffix != ".json" and path.name != EXPIRY and path.name.encode() not in used:
                path.unlink()


def sweep() -> None:
    try:
        if (store := store_path()).exists():
            with _lock(store):
                _trim(store)
    except OSError:
        logging.getLogger(__name__).exception("The store could not be swept")


def _lock(store: Path) -> FileLock:
    """Several servers may share the store."""
    store.mkdir(0o700, parents=True, exist_ok=True)
    return FileLock(store / "lock", mode=0o600)


def _trim(store: Path, spared: Path | None = None) -> None:
    """Delete the folders that have expired and then, while the store is too large, those that would expire next."""
    folders = [path.parent for path in store.glob(f"*/{EXPIRY}") if DIGEST.fullmatch(path.parent.name)]
    sizes = {folder: sum(path.stat().st_size for path in folder.iterdir()) for folder in folders}
    excess = sum(sizes.values()) - MAX_BYTES
    for expiry, folder in sorted(((folder / EXPIRY).stat().st_mtime, folder) for folder in folders):
        if folder != spared and (expiry < time.time() or excess > 0):
            shutil.rmtree(folder)
            excess -= sizes[folder]
