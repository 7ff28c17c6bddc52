"""One piece of background work, with its progress and its result so far."""

import threading
import time
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from edrcore.worker import Task

Visitor = Callable[[], bool]  # answers whether the visitor is still there


@dataclass(eq=False)
class Job:
    """One call, or a plan's tasks. Its result may be shared between visitors, so treat it as read-only."""

    tasks: Sequence[Task]
    combine: Callable[[Sequence[Any]], Any] | None  # None for one call
    key: Hashable | None  # None keeps the job private
    quick: bool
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
