"""The evidence behind a verdict, as panels that the Diagnostics page and the HTML report both show."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from edrcore.analysis import Analysis
from edrcore.data.names import counted, listing, number, quote
from edrcore.diagnostics.report import Report
from edrcore.diagnostics.wording import p_text
from edrcore.figures.diagnostics import balance_figure, histogram_figure, loss_figure, rival_figure, stability_figure


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    reading: str  # plain text, which may quote the user's names
    figure: go.Figure | None = None
    table: pd.DataFrame | None = None


def loss_panel(analysis: Analysis, report: Report) -> Panel:
    ours, base, gap = report.test_loss, report.unweighted_loss, report.difference
    reading = (
        f"Estimated without test labels: {number(ours.estimate)} ({number(ours.low)} to {number(ours.high)}), against "
        f"{number(base.estimate)} ({number(base.low)} to {number(base.high)}) unweighted. The difference is "
        f"{number(gap.estimate)} ({number(gap.low)} to {number(gap.high)}), and below zero is a gain. Plain "
        f"cross-validation, which ignores the shift, says {number(report.cross_validated_loss)}."
    )
    if report.n_rows_checked < report.variance.n_rows:
        reading += f" The checks used a sample of {report.n_rows_checked:,} training rows."
    if analysis.scores:
        score = analysis.scores[0]
        place = "inside the interval" if score.final in ours else "outside the interval, so the estimate missed"
        reading += (
            f" By the test labels, used for scoring only, the real error is {number(score.final)}, {place}. "
            f"The unweighted model's is {number(score.unweighted)}."
        )
    return Panel("How large will the error be?", reading, loss_figure(analysis, report))


def shift_panels(report: Report) -> tuple[Panel, Panel]:
    shift = report.shift
    moved = [column.name for column in shift.moved]
    found = (
        f"The tables differ ({p_text(shift.p_value)})."
        if shift.detected
        else f"No clear difference ({p_text(shift.p_value)})."
    )
    if moved:
        found += f" {counted(len(moved), 'column')} moved: {listing(moved)}."
    has_categories = any(column.is_category for column in shift.columns)
    unseen = f"; with a category that training lacks: {shift.n_unseen:,}" * has_categories
    columns = pd.DataFrame(
        {
            "Column": column.name,
            "Moved": "yes" if column.moved else "no",
            "Relevance": f"{column.relevance:.0%}",
            "Out of range": f"{column.outside:.0%}",
            "Adjusted p": p_text(column.p_value).removeprefix("p ").removeprefix("= "),
        }
        for column in shift.columns
    )
    return (
        Panel(
            "Did the weights close the gap?",
            "A column in the grey band is balanced. Look at the starred ones, on which the target depends most: a gap "
            "in a column of little relevance is no reason for alarm.",
            balance_figure(report),
        ),
        Panel(
            "What moved?",
            f"{found} Test rows with a number beyond the training range: {shift.n_out_of_range:,} of {shift.n_test:,}"
            f"{unseen}. That matters if the column is relevant. Relevance is its share of what a random forest learns "
            "about the target.",
            table=columns,
        ),
    )


def variance_panels(analysis: Analysis, report: Report) -> tuple[Panel, Panel, Panel]:
    variance, problem = report.variance, analysis.problem
    heaviest = list(variance.heaviest_rows)
    positions = problem.X.index.to_numpy()[heaviest]
    rows = pd.DataFrame({"Row": positions + 1, "Weight": analysis.estimator.weights_[heaviest].round(2)})
    if problem.train_ids is not None:
        rows.insert(1, "Id", problem.train_ids.to_numpy()[positions])
    rows["Target"] = problem.y.iloc[heaviest].map(lambda y: number(y) if isinstance(y, float) else y).to_numpy()
    overlap, least = np.mean(variance.resample_similarity), min(variance.resample_similarity)
    return (
        Panel(
            "How many rows carry the fit?",
            f"The effective sample size is {variance.ess:,.0f}: the {variance.n_rows:,} weighted rows are worth that "
            f"many equal ones. Weighting on all features leaves {variance.ess_all_features:,.0f}. Exact weights on a "
            "projection never leave fewer (Lemma 3.1), but estimated ones can. Flat weights score full marks and "
            "correct nothing, so check too that they closed the gap.",
            histogram_figure(analysis),
        ),
        Panel(
            "Is the projection steady?",
            f"Refitted on resamples, the projection overlaps this one by {overlap:.0%} on average (the least is "
            f"{least:.0%}), and the restarts' answers by {np.mean(variance.restart_similarity):.0%}. "
            + ("It is steady." if overlap >= 0.8 and least >= 0.5 else "Do not read much into the loadings."),
            stability_figure(analysis, report),
        ),
        Panel(
            "The heaviest rows",
            f"These {len(rows)} carry {variance.heaviest_share:.0%} of the weight, against "
            f"{100 * len(rows) / variance.n_rows:.2g}% unweighted. "
            "A mistake in one of them matters most. Rows count from 1.",
            table=rows,
        ),
    )


def bias_panels(report: Report) -> tuple[Panel, ...]:
    bias = report.bias
    bound = "vacuous: it allows a bias larger than the error itself" if bias.vacuous else "smaller than the error"
    table = pd.DataFrame(
        [
            ("Error under the projection's weights", number(bias.projected_estimate)),
            ("Error estimated from all features", number(report.test_loss.estimate)),
            ("Bias, their difference (Lemma 3.2)", number(bias.estimate)),
            ("Shift left out (Pearson divergence)", number(bias.divergence)),
            ("Error's variance, given the projection", number(bias.loss_variance)),
            ("Bound: √ of their product (Lemma 3.3)", number(bias.bound) + " (vacuous)" * bias.vacuous),
        ],
        columns=["Quantity", "Estimate"],
    )
    lemmas = Panel(
        "What does the projection hide?",
        "The weights correct the shift along the projection only. What they leave out biases their estimate of the "
        f"error by about {number(bias.estimate)}; below zero flatters the model. The paper's bound is {bound}."
        + " The rival shows that the true bias may be far larger."
        * any(rival.contradicts for rival in report.rivals),
        table=table,
    )
    if not report.rivals:
        return lemmas, Panel("Are there rival projections?", "None that the search found does nearly as well.")
    rival, *others = report.rivals
    consequence = (
        "That is more than either admits, and the training rows cannot say which is right."
        if rival.contradicts
        else "That is within their errors, so the choice between them matters little."
    )
    also = f" Other ties: {listing([each.other.name for each in others])}." if others else ""
    reading = (
        f"{quote(rival.other.name)} nearly ties with the chosen {quote(rival.chosen.name)}, "
        f"at {rival.objective_ratio:.2f} times its objective. "
        f"Their predictions for the test rows differ by {number(rival.disagreement)}, and each "
        f"claims an error of at most {number(rival.claimed_error)} (root mean squares). {consequence}{also}"
    )
    return lemmas, Panel("Are there rival projections?", reading, rival_figure(rival))
