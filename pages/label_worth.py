from functools import partial

import streamlit as st

from edrcore import ui
from edrcore.present.figures.lesson_labels import ranges_figure
from edrcore.teaching.lessons.label_worth import MAX_LABELS, N_TEST, Ranges, label_one_by_one
from edrcore.ui.lesson import begin_lesson, end_lesson, show_picture

seed = begin_lesson(
    "What is a test label worth?",
    f"How wrong is our line on {N_TEST:,} test rows, whose rule has changed a little? Labels cost money, so we buy "
    "them one at a time, for rows picked at random. Each gives a new 90% **range** for the error.",
)


@st.fragment
def add_labels(ranges: Ranges) -> None:
    n_labels = ui.linked_slider("labels", "**Add labels**", 0, MAX_LABELS, MAX_LABELS)
    show_picture([ranges_figure(ranges, n_labels)], ranges.reading_at(n_labels))


with st.container():
    if ranges := ui.background("Labelling row by row", seed, partial(label_one_by_one, seed), uses_data=False).value:
        add_labels(ranges)

end_lesson(
    r"\text{width} \approx 2 \times 1.64\, \frac{s}{\sqrt n}",
    "The $n$ labelled rows are a random sample, so the mean of their errors estimates the real error. If single rows’ "
    "errors have a standard deviation of $s$, a 90% range has about this width: it takes four times the labels to "
    "halve it, however many test rows there are. The range in the picture is the one that the app reports. It is a "
    "little wider, to allow for errors being skewed, and for $s$ being uncertain while labels are few.",
    "method",
    "the method, equation by equation",
    "The line never changes, and each range sees only the labels so far. The real error uses every test row.",
)
