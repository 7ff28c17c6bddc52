"""A study as independent tasks, so that any runner can execute it: a loop, joblib, Dask or the app's queue."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

Part = TypeVar("Part")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Plan(Generic[Part, Result]):
    """Each task is picklable and has its own seed. `combine` takes any non-empty subset of parts, in task order."""

    tasks: Sequence[Callable[[], Part]]
    combine: Callable[[Sequence[Part]], Result]

    def run(self, progress: Callable[[int, int], None] | None = None) -> Result:
        """Run under the active `joblib.parallel_config`, calling `progress(done, total)` as each part comes back."""
        # The multiprocessing backend can only hand back all the parts at once.
        streams = get_active_backend()[0].supports_return_generator
        parts = []
        for part in Parallel(return_as="generator" if streams else "list")(delayed(task)() for task in self.tasks):
            parts.append(part)
            if progress is not None:
                progress(len(parts), len(self.tasks))
        return self.combine(parts)
