from urllib.parse import parse_qsl

import streamlit as st

from edrcore import ui

# Each step: its title, its formula, what it means, and the links that show it.
EQUATIONS = [
    (
        "Choose a projection (6, 12)",
        r"\begin{gathered} \min_A\; \hat L(b^*; A) + \frac\lambda N \sum_i \hat w_i^2 \\ A^\top A = I \end{gathered}",
        "Keep the $K$ perpendicular directions $A$ where the weighted loss is low and the weights are even. "
        r"$\lambda$ is the penalty on uneven weights.",
        {
            "Lesson: both terms, at every direction": "find_projection?search=hand",
            "Fit: what the projection uses": "fit",
        },
    ),
    (
        "Fit with the weights (7)",
        r"""\begin{gathered} \hat L(b; A) = \frac1N \sum_i \hat w_i\, \ell(b^\top A^\top x_i,\, y_i) \\
        b^* = \arg\min_b\; \hat L(b; A) + c\,\lVert b \rVert^2 \end{gathered}""",
        r"A linear model $b$ on the projected rows. Each row’s loss $\ell$ counts as much as its weight, and $c$ is "
        "the ridge penalty on the slopes.",
        {"Lesson: the weighted fit": "why_weight", "Fit: the model in the first picture": "fit"},
    ),
    (
        "Estimate the weights (8 to 11)",
        r"""\begin{gathered} \hat w_i = \max\big(\alpha^\top \phi(A^\top x_i),\, 0\big) \\
        \alpha = (H + \gamma I)^{-1} h \\
        H = \operatorname{mean}_\text{train} \phi\phi^\top \\ h = \operatorname{mean}_\text{test} \phi
        \end{gathered}""",
        r"uLSIF: bumps $\phi$ of width $\sigma$ sit on test rows, and their heights $\alpha$ are fitted to the test "
        r"density over the training density. $\gamma$ smooths them. No y is needed.",
        {
            "Lesson: estimated and ideal weights": "why_weight",
            "What changed: the shift that they close": "changes?tab=shift",
        },
    ),
]
LEMMAS = [
    (
        "Projecting evens the weights (3.1)",
        r"E_\text{train}\big[w_A^2\big] \le E_\text{train}\big[w^2\big]",
        "On average, ideal weights $w_A$ on a projection leave at least as many effective rows as ideal weights $w$ on "
        "all features.",
        {"Lesson: effective rows": "high_dimensions", "Diagnostics, Variance": "diagnostics?tab=variance"},
    ),
    (
        "But it adds bias (3.2)",
        r"E_\text{train}\big[w_A\,\ell\big] \ne E_\text{test}\big[\ell\big]",
        "The shift in the dropped directions is left as it was, so the weighted loss can differ from the test loss, "
        "however many rows there are.",
        {"Lesson: a tie": "when_it_misleads?case=tie", "Diagnostics, Bias": "diagnostics?tab=bias"},
    ),
    (
        "The bias needs two things (3.3)",
        r"\text{bias}^2 \le E\big[\mathrm{PE}(v \mid u)\big]\; E\big[\mathrm{Var}(\ell \mid u)\big]",
        "The dropped directions $v$ must be shifted (PE, the Pearson divergence), and the loss must vary in ways that "
        "the kept ones $u$ do not explain. The bound is often too large to be of use.",
        {"Diagnostics, Bias: both factors": "diagnostics?tab=bias"},
    ),
]
DEPARTURES = r"""
- **Starts.** The paper’s are random, and often get stuck. We screen many cheap guesses, give the best few two steps
  each, and let only the leader go on. The random starts are under *More settings* on the Fit page.
- **The winner.** The paper keeps the projection with the lowest objective. We compare them by an information
  criterion, which also penalises each loading. That winner must then clearly beat the unweighted model’s own direction
  under one set of weights. On most real tables it does not, and that direction is used. Random starts skip this step.
- **The weights.** Unless the final model is the paper’s, another projection takes over if its weights are clearly
  better on imputed test labels, which are models’ predictions for the test rows.
- **The final model.** The paper’s uses the projection alone, as the lessons do. Our linear default uses every feature,
  and is fitted to imputed test labels: the average of a weighted linear model’s predictions and a forest’s. The
  flexible learner averages that model with curves, a forest and gradient boosting.
- **The verdict** is our own. It repeats the whole fit on folds, and reweights the held-out errors to stand for the
  test rows. It advises reweighting only for a clear gain of 5% or more, assuming that y follows the same rule there.
- **Scale.** Weights are rescaled to mean 1, since shrinking them would lower both terms of equation 6. Both terms are
  means and y is standardised, so one λ suits any size and unit. The model has an intercept.
- **Equation 9** prints the penalty $\gamma \mathbf 1^\top \alpha$. We use uLSIF’s usual
  $\frac\gamma2 \alpha^\top \alpha$, which gives the $\alpha$ above.
- **Effective rows** are $(\sum w)^2 / \sum w^2$. The paper’s $N / \sum w^2$ is the same as a share of the rows.
- **Lemma 3.3.** Both averages are over the test population, as its proof requires.
"""

ui.begin("The method, equation by equation")
st.markdown(
    "The app follows Wang and Rudin, *Extreme Dimension Reduction for Handling Covariate Shift*. It is given $N$ "
    "training rows $x_i$ with targets $y_i$, and test rows without. The numbers in brackets are the paper’s."
)
for heading, steps in (("What it solves", EQUATIONS), ("What the lemmas say", LEMMAS)):
    st.header(heading, anchor=False)
    for title, formula, meaning, places in steps:
        words, symbols = st.container(border=True).columns([1, 1], vertical_alignment="center")
        words.markdown(f"**{title}.** {meaning}")
        with words.container(horizontal=True, gap="xsmall"):
            for label, address in places.items():
                page, _, query = address.partition("?")
                ui.link_to(page, label, ":material/arrow_forward:", **dict(parse_qsl(query)))
        symbols.latex(formula)
st.header("Where we depart from the paper", anchor=False)
st.markdown(DEPARTURES)
