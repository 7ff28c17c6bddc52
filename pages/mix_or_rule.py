from functools import partial

import streamlit as st

from edrcore import ui
from edrcore.present.figures.lesson_labels import remedies_figure
from edrcore.tables.datasets.bundled import BUNDLED
from edrcore.teaching.lessons.mix_or_rule import OLD, YOUNG, try_remedies
from edrcore.ui.lesson import begin_lesson, end_lesson, linked_buttons, show_picture

# Each shift's button, and what it does.
SHIFTS = {
    "nothing": ("Nothing", "The test rows are drawn just as the training rows were."),
    "mix": ("The mix", "The test rows gather on the right. At any x, y is as it was."),
    "rule": ("The rule", "The test rows have the same mix of x, but at any x, y is higher."),
    "both": ("Both", "The test rows gather on the right, and at any x, y is higher."),
    "real": (
        "Real patients",
        f"We learn from diabetes patients under {YOUNG}, and predict for those of {OLD} and over.",
    ),
}

seed = begin_lesson(
    "Did the mix change, or the rule?",
    "Test rows can differ in their **mix** of x, or in the **rule** that gives y for an x. "
    "We try weights, and then thirty test labels.",
)


@st.fragment
def move() -> None:
    shift = linked_buttons("moved", "**Choose what moves**", {key: title for key, (title, _) in SHIFTS.items()}, "both")
    st.markdown(SHIFTS[shift][1])
    work = partial(try_remedies, shift, seed)
    if found := ui.background("Trying weights and labels", (shift, seed), work, uses_data=False).value:
        show_picture([remedies_figure(found)], found.reading)
    if shift == "real":
        st.caption(f"Data: {BUNDLED['diabetes'].credit}. Here the seed chooses only which patients are labelled.")


move()

end_lesson(
    r"p(x, y) = \underbrace{p(x)}_\text{the mix}\;\underbrace{p(y \mid x)}_\text{the rule}",
    r"Weights are $p_\text{test}(x) / p_\text{train}(x)$, so they can trade one mix for another, and no more. They are "
    "worked out from $x$ alone, and so is the error that we expect: neither moves when the rule does. In real tables "
    "the rule often changes because something that the features leave out has shifted, as age has for the patients.",
    "label_worth",
    "what is a label worth?",
    "Only the third line sees test labels, and all three are scored on the test rows that stay hidden.",
)
