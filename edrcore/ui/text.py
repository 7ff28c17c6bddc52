"""Users' names and messages that quote them, shown as they are. Streamlit reads Markdown in nearly every label."""

import re
from collections.abc import Iterable

import streamlit as st

from edrcore.tables.note import Note

# Words and the punctuation of a sentence. Anything else may be Markdown, a link, an emoji code or a typographic arrow.
_HARMLESS = re.compile(
    r"""[<=+−]|[("']*(?:[-+−]?\d[\d,.]*e[-+]\d+|(?:[-+−](?=\d))?[^\W_]+(?:[-'’,/_][^\W_]+|\.\d+|\(\d+\))*%?)?"""
    r"""(?:\.{3})?[)"']*[.,;:?]?"""
)


def plain(text: object) -> str:
    """Markdown that shows `text` exactly, for a label, caption or alert. Risky words go in code spans."""
    words = str(text).split()
    shown = [word if _HARMLESS.fullmatch(word) else _code(word) for word in words]
    if words and re.fullmatch(r"\d+[.)]|\+", words[0]):  # it would start a list
        shown[0] = _code(words[0])
    return " ".join(shown)


def _code(word: str) -> str:
    word = word.replace(":material/", ":\u2060material/")  # Streamlit rewrites this even inside a span
    fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
    return f"{fence} {word} {fence}"


def show_error(error: object) -> None:
    st.error(plain(error), icon=":material/error:")


def show_warning(text: object) -> None:
    st.warning(plain(text), icon=":material/warning:")


def show_notes(notes: Iterable[Note]) -> None:
    """Warnings first, then a list of what was done to the data."""
    notes = list(notes)
    for note in notes:
        if note.warning:
            show_warning(note.text)
    if remarks := [f"- {plain(note.text)}" for note in notes if not note.warning]:
        st.markdown("\n".join(remarks))
