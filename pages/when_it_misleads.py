from functools import partial

import streamlit as st

from edrcore import ui
from edrcore.present.figures.labels import labels_figure
from edrcore.present.figures.lesson_rows import panels_figure
from edrcore.teaching.lessons.thirty_labels import reveal
from edrcore.teaching.lessons.view import LessonFit
from edrcore.teaching.lessons.when_it_misleads import (
    CASES,
    N_SEEDS,
    check_verdict,
    count_failures,
    find_failure,
    run_case,
)
from edrcore.ui.lesson import NO_LABELS, begin_lesson, end_lesson, linked_buttons, show_picture

# Each case's name, its claim, why it can happen, a formula, and what the formula says.
WORDS = {
    "tie": (
        "A tie",
        "Two directions can look equally good when only one is.",
        "In the paper’s Example 2, X1 and X2 have the same size in every training row, so the red rows cannot show "
        "that y follows X2.",
        r"p_\text{test}(u)\,p_\text{train}(v \mid u) \;\ne\; p_\text{test}(u)\,p_\text{test}(v \mid u)",
        "Weights correct the kept direction $u$, but the dropped ones $v$ stay as they were in training (left) instead "
        "of as they are in the test (right). If $v$ matters for y, the estimated loss is biased (Lemma 3.2).",
    ),
    "small-lambda": (
        "Too small a λ",
        "If uneven weights cost nothing, the search can cheat.",
        "With λ = 0, the paper’s search finds a direction that puts nearly all the weight on a row or two, which a "
        "line fits perfectly.",
        r"\frac\lambda N \sum_i w_i^2 = \lambda\,\frac{N}{\text{effective rows}}",
        "This is the objective’s second term. At λ = 0 nothing stops the effective rows from falling to one, where the "
        "weighted loss is zero whatever the line does elsewhere.",
    ),
    "few-restarts": (
        "Too few restarts",
        "One random start can end in a false valley.",
        "With twelve features there are many such valleys, and only more starts, or better ones, can reveal that "
        "there is a deeper one.",
        r"P(\text{all } R \text{ starts miss}) = (1 - q)^R",
        "$q$ is the chance that one random start reaches the deepest valley. This case uses the paper’s random starts. "
        "The Fit page normally screens many cheap guesses first, and descends from the best.",
    ),
    "no-overlap": (
        "No overlap",
        "Weights cannot stand in for rows that were never collected.",
        "The test rows lie beyond the training rows, where y turns down again, and the method can hide that by "
        "looking in another direction.",
        r"w(x) = \frac{p_\text{test}(x)}{p_\text{train}(x)} \;\text{ needs }\; p_\text{train}(x) > 0",
        "Where there are test rows but no training rows, there is nothing to put the weight on. Estimated weights "
        "still come out as ordinary numbers, so a healthy count of effective rows proves nothing here.",
    ),
    "changed-rule": (
        "A changed rule",
        "If the rule for y changes, nothing in the features shows it.",
        "The test rows have Example 1’s features, but their y now falls with X2. Only some labelled test rows could "
        "reveal that.",
        r"p_\text{test}(y \mid x) = p_\text{train}(y \mid x)",
        "Every weighting method assumes this: the populations differ in their features, not in how y follows from "
        "them. It is false here, and it cannot be checked without test labels.",
    ),
}
LABELS = "The test rows’ y values are only drawn and scored, except for the thirty that you reveal."


def thirty_labels(fit: LessonFit) -> None:
    st.markdown("**What would mend it?** Label a few test rows, chosen at random, and correct the model with them.")
    if not ui.linked_toggle("labels", "Reveal thirty test labels"):
        return
    if found := ui.background("Learning from the labels", fit.settings, partial(reveal, fit), uses_data=False).value:
        before, after = found.before.view, found.after.view
        show_picture(
            [labels_figure(before.test_y, before.predictions, after.predictions)], found.reading, name="labels"
        )


def how_often(key: str, seed: int, drawn: int) -> None:
    count = partial(count_failures, key, N_SEEDS)
    n_failed = ui.background("Counting how often", (key, N_SEEDS), count, uses_data=False, pace="slow").value
    often = "" if n_failed is None else f"{CASES[key].failure} on {n_failed} of the first {N_SEEDS} seeds. "
    skipped = f"Seed {seed} does not show it, so the picture is seed {drawn}’s." if drawn != seed else ""
    st.markdown(f"**How often?** {often}{skipped}")


seed = begin_lesson(
    "When does the method mislead?", "It always returns an answer. Here are five ways for it to be wrong."
)
key = linked_buttons("case", "**Pick a case**", {key: words[0] for key, words in WORDS.items()}, "tie")
_, claim, why, formula, meaning = WORDS[key]
st.markdown(f"**{claim}**")

# Results arrive one by one, and must not displace the switch or an open formula.
above, switch, below = st.container(), st.container(), st.container()
with switch:
    failing = ui.linked_toggle("failing", "Skip to a draw that shows the failure", True)
with above:
    work = partial(find_failure if failing else run_case, key, seed)
    if outcome := ui.background("Fitting the case", (key, seed, failing), work, uses_data=False).value:
        show_picture([panels_figure(key, outcome.panels)], outcome.reading)
        how_often(key, seed, outcome.fit.settings.random_state)
if outcome:
    with below:
        fit = outcome.fit
        st.markdown(f"**Why can it happen?** {why}")
        check = partial(check_verdict, fit)
        if verdict := ui.background("Checking the case", (key, fit.settings), check, uses_data=False).value:
            st.markdown(f"**Would we notice?** {verdict}")
        ui.open_button("Open this fit in the main pages", CASES[key].source, fit.settings)
        if key == "changed-rule":
            thirty_labels(fit)

end_lesson(formula, meaning, "mix_or_rule", "mix or rule?", LABELS if key == "changed-rule" else NO_LABELS)
