"""A select box that may be left unset."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from edrcore.ui.controls import bound

AUTOMATIC = "Automatic"


def optional_select(
    label: str,
    key: str,
    value: str | None,
    store: Callable[[str | None], object],
    titles: Mapping[str, str],
    unset: str = AUTOMATIC,
    **options: Any,
) -> None:
    """Being unset is an option like the others, since Esc clears a Streamlit box that can be empty."""

    def changed(new: str) -> None:
        store(new or None)

    shown = {"": unset, **titles}
    options |= {"options": list(shown), "format_func": lambda option: shown.get(option, option)}
    bound(st.selectbox, label, key, value or "", changed, **options)
