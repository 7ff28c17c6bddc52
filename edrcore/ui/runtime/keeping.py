"""What every page does so that work is not lost: saving it, and Forget my data."""

import streamlit as st

from edrcore.tables.names import counted
from edrcore.ui.runtime.kept import browser, hours_kept, serves_others
from edrcore.ui.runtime.state import follow_address, visit
from edrcore.ui.runtime.visitors import clear_session
from edrcore.ui.runtime.waiting import leave_all_work

NOT_SAVED = (
    "The server could not save your work to its disk, so a reload may lose it. Download your labels and results. "
    "The server's log has the cause."
)


def keep_work(page: str) -> None:
    """Take up the browser's work and the address, and save what has changed."""
    if browser().is_forgotten:  # here, or in another tab
        _start_afresh()
    follow_address(page)
    while browser().notices:
        visit().notices.append(browser().notices.pop())
    with st.sidebar:
        with st.popover("Forget my data", type="tertiary", icon=":material/delete:"):
            st.markdown(f"{how_long_kept()} Deleting them cannot be undone.")
            st.button("Delete them now", key="forget", on_click=browser().forget)
        _rerun_on_reconnecting()
    if not browser().save() and NOT_SAVED not in visit().notices:
        visit().notices.append(NOT_SAVED)


def how_long_kept() -> str:
    hours, opening = hours_kept(), "Your uploads, choices and labels are kept for this browser"
    if not hours:
        return f"{opening} only while the app is open in it."
    span = counted(int(hours // 24), "day") if hours % 24 == 0 else f"{hours:g} hour{'s' * (hours != 1)}"
    if serves_others():
        return f"{opening} on the server, until {span} after you last use them. Closing the browser ends your access."
    return f"{opening} on this computer, until {span} after you last use them."


@st.fragment(run_every=7 * 24 * 3600)
def _rerun_on_reconnecting() -> None:
    """Streamlit's page reruns on reconnecting only if it has a timer. Otherwise a new session would know none of the
    page's fragments, and ignore their controls."""


def _start_afresh() -> None:
    """A page with no controls, so that the browser drops what they held as well."""
    leave_all_work()
    clear_session()
    st.title("Your data is forgotten", anchor=False)
    st.markdown("This browser's uploads, choices and labels have been deleted from the server.")
    st.button("Start again", type="primary")
    st.stop()
