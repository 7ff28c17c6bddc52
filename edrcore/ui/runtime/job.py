"""One piece of background work, with its progress and its result so far."""

import threading
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from edrcore.worker import Task

Visitor = Callable[[], bool]  # answers whether the visitor is still there

# Quick work goes first. Light work takes little longer, but a picture does not wait for it. Slow work may take minutes.
Pace = Literal["quick", "light", "slow"]


@dataclass(eq=False)
class Job:
    """One call, or a plan's tasks. Its result may be shared between visitors, so treat it as read-only."""

    tasks: Sequence[Task]
    combine: Callable[[Sequence[Any]], Any] | None  # None for one call
    key: Hashable | None  # None keeps the job private
    pace: Pace
    waiting: list[Visitor] = field(default_factory=list)
    parts: dict[int, Any] = field(default_factory=dict)
    n_started: int = 0
    n_bytes: int = 0
    share: float = 0.0
    error: str | None = None
    abandoned: bool = False
    turn: float = field(default_factory=time.monotonic)  # when it joined the line, or was last served
    ended: threading.Event = field(default_factory=threading.Event)
    _combined: tuple[int, Any] = (0, None)

    @property
    def complete(self) -> bool:
        return self.ended.is_set() and self.error is None and not self.abandoned

    @property
    def quick(self) -> bool:
        return self.pace == "quick"

    @property
    def is_light(self) -> bool:
        """Whether the server's own process could do it."""
        return self.pace != "slow" and self.key is not None and self.combine is None

    def result(self) -> Any:
        """What there is so far, or None."""
        parts = [part for _, part in sorted(self.parts.copy().items())]
        if len(parts) > self._combined[0]:
            self._combined = len(parts), parts[0] if self.combine is None else self.combine(parts)
        return self._combined[1]

    def start_task(self) -> tuple[int, Task]:
        index, self.turn = self.n_started, time.monotonic()
        self.n_started += 1
        return index, self.tasks[index]

    def report(self, share: float) -> bool:
        self.share = share
        return not self.ended.is_set()
