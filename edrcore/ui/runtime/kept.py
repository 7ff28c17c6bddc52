"""What belongs to a browser: all its tabs share it, and it outlasts a reload and a restart of the server.

Declare each thing once, as in `BATCHES = Kept("batches", list[Batch], list)`, and use `get` and `set`. It may be built
of dataclasses, collections, plain values, bytes and tables from `uploaded_table`. Each run of a page saves what has
changed, in place or by `set`. A field that a later release adds needs a default, or what is stored is discarded.
"""

import hashlib
import logging
import os
import re
import secrets
import threading
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from io import BytesIO
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

import streamlit as st
from cattrs.preconf.json import make_converter

from edrcore.errors import InputError
from edrcore.tables.datasets.sources import NamedTable, bundled_table
from edrcore.tables.names import quote
from edrcore.tables.reading.table import read_table_with_notes
from edrcore.ui.runtime.disk import DIGEST, Folder

T = TypeVar("T")

OWN_HOURS, CLASS_HOURS = 30 * 24, 2
LOOPBACK = ("127.0.0.1", "localhost", "::1")

converter = make_converter()
converter.register_unstructure_hook(bytes, lambda content: content)  # the folder gives each a file of its own
converter.register_structure_hook(bytes, lambda content, _: content)
converter.register_structure_hook_func(lambda kind: kind is Hashable, lambda value, _: value)


@dataclass(frozen=True, eq=False)
class Kept(Generic[T]):
    name: str  # of its document, and in a notice that it was lost
    kind: Any  # its type
    default: Callable[[], T]

    def get(self) -> T:
        return browser().get(self)

    def set(self, value: T) -> None:
        browser().values[self] = value


class Browser:
    """One browser's things, each read from its folder on first use."""

    def __init__(self, secret: str) -> None:
        self.folder = Folder(secret)
        self.values: dict[Kept, Any] = {}
        self.notices: list[str] = []
        self.is_forgotten = False
        self._lock = threading.RLock()

    def get(self, kept: Kept[T]) -> T:
        with self._lock:
            if kept not in self.values or self.folder.has_newer(kept.name):
                try:
                    stored = self.folder.read(kept.name)
                    self.values[kept] = kept.default() if stored is None else converter.structure(stored, kept.kind)
                except Exception:  # it is damaged, or from a release that stored it in another way
                    logging.getLogger(__name__).exception("The stored %s could not be read", kept.name)
                    self.notices.append(
                        f"The {kept.name} kept from your last visit could not be read. Give them again."
                    )
                    self.values[kept] = kept.default()
            return self.values[kept]

    def save(self) -> bool:
        """False if that failed, as on a full disk. The visit goes on all the same."""
        with self._lock:
            if self.is_forgotten or not (hours := hours_kept()):
                return True
            try:
                documents = {
                    kept.name: converter.unstructure(value, kept.kind) if value else None
                    for kept, value in self.values.copy().items()
                }
                self.folder.write(documents, hours * 3600)
            except Exception:
                logging.getLogger(__name__).exception("A visitor's work could not be saved")
                return False
            return True

    def forget(self) -> None:
        with self._lock:
            self.folder.delete()
            self.values, self.is_forgotten = {}, True


_browsers: WeakValueDictionary[str, Browser] = WeakValueDictionary()  # each lives as long as one of its sessions
_arriving = threading.Lock()


def browser() -> Browser:
    if "browser" not in st.session_state:
        st.session_state["browser"] = browser_of(secret_in(st.context.cookies))
    return st.session_state["browser"]


def secret_in(cookies: Mapping[str, str]) -> str:
    """A browser that shows none is given a new one."""
    secret = str(cookies.get(cookie_name()))
    return secret if DIGEST.fullmatch(secret) else secrets.token_hex(32)


def browser_of(secret: str) -> Browser:
    with _arriving:
        if (known := _browsers.get(secret)) is None or known.is_forgotten:
            known = _browsers[secret] = Browser(secret)
        return known


def serves_others() -> bool:
    """Whether the server listens on a network, or answers under a proxy's name."""
    return not {st.get_option("server.address"), *st.get_option("server.allowedHosts")} <= {*LOOPBACK}


def cookie_name() -> str:
    """A teacher's own work is apart from what they do in class, which is kept for less time."""
    return "edr_class" if serves_others() else "edr_own"


def hours_kept() -> float:
    text = os.getenv("EDR_KEEP_HOURS") or str(CLASS_HOURS if serves_others() else OWN_HOURS)
    if not re.fullmatch(r"\d{1,5}(\.\d+)?", text):
        raise InputError(f"EDR_KEEP_HOURS is {quote(text)}. Start the server with a number of hours, from 0 to 99999.")
    return float(text)


def uploaded_table(name: str, content: bytes, options: Mapping[str, Any]) -> NamedTable:
    """The same file gives the same key, so its rows keep their labels. `options` go to `read_table`."""
    rows, notes = read_table_with_notes(BytesIO(content), **options)
    key = hashlib.sha256(content).hexdigest()
    return NamedTable(name, key, rows, read_with=tuple(options.items()), notes=notes, content=content)


@converter.register_unstructure_hook
def _stored_table(table: NamedTable) -> Any:
    return (
        {"name": table.name, "content": table.content, "options": dict(table.read_with)} if table.private else table.key
    )


@converter.register_structure_hook
def _restored_table(stored: Any, _: type) -> NamedTable:
    return bundled_table(stored) if isinstance(stored, str) else uploaded_table(**stored)
