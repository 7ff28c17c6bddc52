"""Background work as a page sees it: progress, Cancel, and whatever result there is so far."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import streamlit as st

from edrcore.errors import InputError
from edrcore.tables.names import counted
from edrcore.teaching.studies.engine.plan import Plan
from edrcore.ui.runtime.job import Job, Pace, Visitor
from edrcore.ui.runtime.jobs import server_queue
from edrcore.ui.runtime.reruns import wait
from edrcore.ui.runtime.state import Data, current_data
from edrcore.ui.runtime.visitors import this_visitor
from edrcore.ui.text import show_error
from edrcore.worker import Task

T = TypeVar("T")

FIRST_WAIT = 0.8  # seconds; work that ends within it is drawn without a progress bar
POLL_EVERY = 1.0
REDRAW_EVERY = 2.0  # for partial results


@dataclass(frozen=True)
class Outcome(Generic[T]):
    value: T | None  # the result, or a plan's result so far
    complete: bool
    previous: T | None  # the last complete result under this label, while there is none for the current key
    data: Data | None = None  # what `value`, or else `previous`, was computed from; None without `uses_data`

    @property
    def latest(self) -> T | None:
        return self.previous if self.value is None else self.value

    @property
    def stale(self) -> bool:
        """Whether `latest` is for earlier data or settings."""
        return self.value is None and self.previous is not None


@dataclass(eq=False)
class _Slot:
    """One visitor's work under one label."""

    visitor: Visitor
    key: Hashable = None
    data: Data | None = None
    job: Job | None = None
    cancelled: bool = False
    previous: tuple[Any, Data | None] = (None, None)

    def outcome(self) -> Outcome:
        if self.job is not None and self.job.complete:
            return Outcome(self.job.result(), True, None, self.data)
        value, (previous, its_data) = None if self.job is None else self.job.result(), self.previous
        return Outcome(value, False, previous, its_data if value is None and previous is not None else self.data)

    def release(self) -> None:
        if self.job is not None:
            if self.job.complete:
                self.previous = self.job.result(), self.data
            server_queue().leave(self.visitor, self.job)
        self.job, self.cancelled = None, False

    def cancel(self) -> None:
        """The job stays, for what it has done so far."""
        if self.job is not None and not self.job.ended.is_set():
            server_queue().leave(self.visitor, self.job)
            self.cancelled = True


def background(
    label: str,
    key: Hashable,
    work: Callable[..., T],
    *,
    uses_data: bool = True,
    pace: Pace = "quick",
    data: Data | None = None,
    private: bool = False,
) -> Outcome[T]:
    """Run `work(progress=...)` in a worker, showing progress and Cancel here until it ends.

    `work` is pickled, and must name nothing in `ui`, or the worker would import Streamlit. `key` holds whatever the
    result depends on, besides the current data. `label` names the work, as in "Fitting", and is unique in the app. A
    visitor has one job under each label, so a new key cancels the old job. With `uses_data=False` the work must not
    touch the current data, and is then shared whatever the visitor has uploaded. Work at another `pace` waits for
    quick work. Work on another outcome's `latest` gives that outcome's `data`, which may not be the current data.
    Work on an upload is never shared between visitors, and nor is work that is marked `private`.
    """
    return _follow(label, key, lambda: work, (data or current_data()) if uses_data else None, pace, private)


def background_plan(
    label: str, key: Hashable, make_plan: Callable[[], Plan[Any, T]], *, uses_data: bool = True
) -> Outcome[T]:
    """As `background`, for a plan. `make_plan` is called here, once. The page reruns as tasks finish."""
    return _follow(label, key, make_plan, current_data() if uses_data else None, "slow")


def halted(label: str) -> tuple[Hashable, Data | None] | None:
    """The key and the data of the latest work under this label, if it was cancelled or failed."""
    slot = st.session_state.get(f"slot {label}")
    return slot.key[1:] if slot and (slot.cancelled or (slot.job and slot.job.error is not None)) else None


def leave_all_work() -> None:
    for slot in st.session_state.to_dict().values():
        if isinstance(slot, _Slot):
            slot.release()


def _follow(
    label: str, key: Hashable, make: Callable[[], Task | Plan], data: Data | None, pace: Pace, private: bool = False
) -> Outcome:
    status = st.container()  # always there, so that what follows keeps its place
    slot = st.session_state.setdefault(f"slot {label}", _Slot(this_visitor()))
    key = label, key, data
    was_dropped = slot.job is not None and slot.job.abandoned and not slot.cancelled  # with the connection
    if slot.key != key or was_dropped:
        slot.release()
        slot.key, slot.data = key, data
    if slot.job is None:
        queue, shared = server_queue(), None if private or (data is not None and data.source.private) else key
        try:
            slot.job = queue.join(slot.visitor, shared) or queue.submit(slot.visitor, make(), key=shared, pace=pace)
        except InputError as error:
            with status:
                show_error(error)
            return slot.outcome()
        wait(FIRST_WAIT if pace == "quick" else 0, slot.job.ended)
    n_parts, outcome = len(slot.job.parts), slot.outcome()
    if outcome.complete:
        return outcome
    with status.container(horizontal=True, vertical_alignment="center"):
        if slot.cancelled:
            st.info(f"{label} was cancelled.")
            st.button("Start again", key=f"restart {label}", on_click=slot.release)
        elif slot.job.error is not None:
            show_error(slot.job.error)
            st.button("Try again", key=f"restart {label}", on_click=slot.release)
        else:
            with st.container():
                _progress(label, slot.job, n_parts, time.monotonic())
            st.button("Cancel", key=f"cancel {label}", on_click=slot.cancel)
    return outcome


@st.fragment(run_every=POLL_EVERY)
def _progress(label: str, job: Job, n_drawn: int, drawn_at: float) -> None:
    if job.n_started:
        text = f"{label}: {len(job.parts)} of {len(job.tasks)} done" if len(job.tasks) > 1 else f"{label}…"
    elif n_ahead := server_queue().n_ahead(job):
        text = f"{label}: waiting, with {counted(n_ahead, 'job')} ahead"
    else:
        text = f"{label}: next in line"
    st.progress(min(max(job.share, 0.0), 1.0), text)
    age = time.monotonic() - drawn_at
    if age < POLL_EVERY / 2:  # the page itself is still being drawn
        return
    # Waiting here shows a result the moment that it comes, without more frequent polls.
    if wait(0.8 * POLL_EVERY, job.ended) or (len(job.parts) > n_drawn and age > REDRAW_EVERY):
        st.rerun()
