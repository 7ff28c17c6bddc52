"""Progress reports from long work. A callback that raises stops the work."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
Progress = Callable[[float], None]  # called with the share done, from 0 to 1


def silent(share: float) -> None:
    pass


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Report a step's own 0 to 1 as `start` to `end` of the whole."""
    return lambda share: progress(start + share * (end - start))


def reporting(steps: Sequence[T], progress: Progress) -> Iterator[T]:
    """The steps, with a report after each."""
    for done, step in enumerate(steps, 1):
        yield step
        progress(done / len(steps))
