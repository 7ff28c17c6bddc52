"""The evidence behind a verdict, as panels that the Diagnostics page and the HTML report both show."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from edrcore.assess.report import Report
from edrcore.assess.rounding import p_text
from edrcore.assess.wording import ASSUMING
from edrcore.present.figures.diagnostics import (
    balance_figure,
    bias_figure,
    histogram_figure,
    rival_figure,
    stability_figure,
)
from edrcore.present.figures.errors import errors_details, errors_figure
from edrcore.results import Results
from edrcore.tables.names import counted, listing, number, quote


@dataclass(frozen=True, eq=False)
class Panel:
    title: str
    reading: str  # plain text, which may quote the user's names
    figure: go.Figure | None = None
    table: pd.DataFrame | None = None
    details: str = ""  # for a reader of the paper; the app puts it behind a disclosure, with the table


def loss_panel(report: Report) -> Panel:
    reading = f"{report.expectation} {report.objection}".rstrip()
    return Panel("How large will the error be?", reading, errors_figure(report), details=errors_details(report))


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
            "Did the weights balance the columns?",
            "A column in the grey band is balanced. Look at the starred ones, on which the target depends most: a "
            "difference in a column of little relevance is no reason for alarm.",
            balance_figure(report),
        ),
        Panel(
            "How far did each column move?",
            f"{found} Test rows with a number beyond the training range: {shift.n_out_of_range:,} of {shift.n_test:,}"
            f"{unseen}. That matters if the column is relevant. Relevance is its share of what a random forest learns "
            "about the target.",
            table=columns,
        ),
    )


def variance_panels(results: Results) -> tuple[Panel, Panel, Panel]:
    report, variance, problem = results.report, results.report.variance, results.problem
    heaviest = list(variance.heaviest_rows)
    positions = problem.X.index.to_numpy()[heaviest]
    rows = pd.DataFrame({"Row": positions + 1, "Weight": results.estimator.weights_[heaviest].round(2)})
    if problem.train_ids is not None:
        rows.insert(1, "Id", problem.train_ids.to_numpy()[positions])
    rows["Target"] = problem.y.iloc[heaviest].map(lambda y: number(y) if isinstance(y, float) else y).to_numpy()
    overlap, least = np.mean(variance.resample_similarity), min(variance.resample_similarity)
    steadiness = "It is steady." if overlap >= 0.8 and least >= 0.5 else "Do not read much into the loadings."
    # Resamples share most of their rows, so they may all break a tie the same way.
    if rival := next((each for each in report.rivals if each.contradicts), None):
        steadiness = f"A projection on {rival.other.name} fits about as well, so do not read much into the loadings."
    return (
        Panel(
            "How many rows does the fit rest on?",
            f"The effective sample size is {variance.ess:,.0f}: the {variance.n_rows:,} weighted rows are worth that "
            f"many equal ones. Weighting on all features leaves {variance.ess_all_features:,.0f}. Flat weights "
            "score full marks and correct nothing, so check too that they balanced the columns.",
            histogram_figure(results),
            details="Exact weights on a projection never leave fewer rows than exact weights on all features "
            "(Lemma 3.1), but estimated ones can.",
        ),
        Panel(
            "Is the projection steady?",
            f"Refitted on resamples, the projection overlaps this one by {overlap:.0%} on average (the least is "
            f"{least:.0%}). {steadiness}",
            stability_figure(results, report),
        ),
        Panel(
            "The heaviest rows",
            f"These {len(rows)} have {variance.heaviest_share:.0%} of the weight, against "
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
            ("Error estimated from all features", number(bias.projected_estimate - bias.estimate)),
            ("Bias, their difference (Lemma 3.2)", number(bias.estimate)),
            ("Shift left out (Pearson divergence)", number(bias.divergence)),
            ("Error's variance, given the projection", number(bias.loss_variance)),
            ("Bound: √ of their product (Lemma 3.3)", number(bias.bound) + " (vacuous)" * bias.vacuous),
        ],
        columns=["Quantity", "Estimate"],
    )
    side = "flatters the model" if bias.estimate < 0 else "overstates the error"
    reading = f"{ASSUMING}, what they leave out {side} by about {number(abs(bias.estimate))}."
    if not report.assessment.errors.estimate.can_rank:
        reading = "These data cannot settle how much that hides: the true bias may be far larger than this estimate."
    lemmas = Panel(
        "What does the projection hide?",
        f"The weights correct the shift along the projection only. {reading}",
        bias_figure(report),
        table,
        details=f"The paper's bound on the bias (Lemma 3.3) is {bound}.",
    )
    if not report.rivals:
        return lemmas, Panel("Are there rival projections?", "None that the search found does nearly as well.")
    rival, *others = report.rivals
    if rival.contradicts:
        consequence = "That is more than either admits, and the training rows cannot say which is right."
    elif rival.disagreement > rival.claimed_error:
        consequence = "That is more than either admits, but they differ on training rows too, which can judge them."
    else:
        consequence = "That is within their errors, so the choice between them matters little."
    also = f" Other ties: {listing([each.other.name for each in others])}." if others else ""
    reading = (
        f"{quote(rival.other.name)} nearly ties with the chosen {quote(rival.chosen.name)}, "
        f"at {rival.objective_ratio:.2f} times its objective. "
        f"Their predictions for the test rows differ by {number(rival.disagreement)}, and each "
        f"claims an error of at most {number(rival.claimed_error)} (root mean squares). {consequence}{also}"
    )
    return lemmas, Panel("Are there rival projections?", reading, rival_figure(rival))
