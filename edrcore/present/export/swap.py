"""Replacing a folder's files so that, however the program ends, the folder never holds files of two runs."""

import os
import shutil
import signal
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from filelock import FileLock

from edrcore.errors import InputError
from edrcore.tables.names import quote

STAGING = ".edr-"


class FolderChanged(Exception):
    """Someone saved a file after it was judged safe to replace."""


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Waits for any other run that is writing there, and clears what a killed one left."""
    key = sha256(os.fsencode(f"{Path.home()}|{folder.resolve()}")).hexdigest()[:24]
    with FileLock(Path(gettempdir()) / f"edrcore-{key}.lock"):
        for litter in folder.glob(f"{STAGING}*"):
            shutil.rmtree(litter, ignore_errors=True)
        yield


def swap_files(
    folder: Path,
    files: Mapping[str, bytes],
    leaving: Sequence[str],
    kept_at: Mapping[str, Path],
    is_as_seen: Callable[[str, Path], bool] = lambda name, path: True,
) -> None:
    """Takes every file in `leaving` out, in order, and only then puts `files` in, in order.

    A file that leaves is deleted, unless it is in `kept_at`. If anything fails, the folder is put back as it was.
    """
    if blocked := [name for name in files if (folder / name).is_dir()]:
        raise InputError(f"{quote(folder / blocked[0], 200)} is a folder. Move it, or choose another --out.")
    with _finishing_first(), ExitStack() as made:
        for needed in (folder, *{path.parent for path in kept_at.values()}):
            for missing in reversed([path for path in (needed, *needed.parents) if not path.exists()]):
                missing.mkdir(exist_ok=True)
                made.callback(_remove_if_empty, missing)
        with (
            TemporaryDirectory(dir=folder, prefix=STAGING, ignore_cleanup_errors=True) as temporary,
            ExitStack() as undo,
        ):
            staging = Path(temporary)
            try:
                for name, content in files.items():
                    (staging / name).write_bytes(content)
                for name in leaving:
                    _move(folder / name, away := kept_at.get(name, staging / f"{name}.earlier"), undo)
                    if not is_as_seen(name, away):
                        raise FolderChanged
                for name in files:
                    if os.path.lexists(folder / name):
                        raise FolderChanged
                    _move(staging / name, folder / name, undo)
            except OSError as error:
                raise InputError(
                    f"Cannot write {quote(folder / name, 200)}: {error.strerror or error}. "
                    "Close it if another program has it open, or choose another --out. Nothing was changed."
                ) from None
            undo.pop_all()
        made.pop_all()


@contextmanager
def _finishing_first() -> Iterator[None]:
    """A request to terminate waits the moment that the swap takes."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    with ExitStack() as afterwards:
        signal.signal(signal.SIGTERM, lambda number, _: afterwards.callback(signal.raise_signal, number))
        try:
            yield
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _move(source: Path, target: Path, undo: ExitStack) -> None:
    def move_back() -> None:
        if os.path.lexists(target) and not os.path.lexists(source):
            target.replace(source)

    undo.callback(move_back)  # first, as Ctrl-C may come between the two lines
    source.replace(target)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
