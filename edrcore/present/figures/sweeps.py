"""Curves against one setting: the sweeps, and Wang & Rudin's studies."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from edrcore.assess.metrics import LOSS_LABELS, Metric
from edrcore.present.figures.chart import DASH, Spec, axis, dots, grid, marked_line, padded, whiskers
from edrcore.present.figures.style import METHOD_COLOURS, PAPER
from edrcore.teaching.studies.engine.methods import BASELINE, label
from edrcore.teaching.studies.engine.study import StudyResults
from edrcore.teaching.studies.papers.published import ERRORS
from edrcore.teaching.studies.sweeps import Swept

AXES: dict[Swept, str] = {"k": "Directions (K)", "lam": "Price of uneven weights (λ)", "n": "Training rows (N)"}
# The default often lies exactly on JP, whose weights it uses. Dashes let both show.
DASHES = {"default": DASH, "flexible": DASH, "recipe": "dot"}


def sweep_figure(
    table: pd.DataFrame, swept: Swept, k: int | str = "K", baseline: str = BASELINE, *, errors: bool = True
) -> go.Figure:
    """The panels of the paper's Figure 4. Errors are in units of the baseline's, except against N.

    The spread needs repeats. Without `errors` there is only the effective sample size, for data that cannot rank.
    """
    table = table[table["metric"] == (metric := table["metric"].iloc[0])]
    unit = table[swept].map(table[table["method"] == baseline].set_index(swept)["loss"])
    is_relative = swept != "n" and bool((unit > 0).all())
    scaled = table[["loss", "loss_sd", "difference", "low", "high"]].div(unit if is_relative else 1, axis=0)
    table = table.assign(**{swept: table[swept].map("{:,g}".format)}, **scaled)
    ends = pd.concat([table["loss"] + table[end] - table["difference"] for end in ("low", "high")]).dropna()
    panels = {
        "loss": axis(
            LOSS_LABELS[metric] + "<br>(unweighted = 1)" * is_relative, range=np.maximum(padded(ends, table["loss"]), 0)
        ),
        "ess_share": axis("Effective<br>sample size", tickformat=".0%", range=[0, 1.08]),
        "loss_sd": axis("Spread of<br>the error", rangemode="tozero"),
    }
    shown = [name for name in panels if table[name].notna().any()] if errors else ["ess_share"]
    cells = [[_lines(table, swept, name, k, baseline if name == "loss" else None)] for name in shown]
    heights, x = [240, 100, 100][: len(shown)], axis(AXES[swept], type="category")
    # The methods stand side by side at each value, so that no interval hides another.
    layout: Spec = {"shares": heights, "scattermode": "group", "scattergap": 0.6}
    return grid(f"varying-{swept}", cells, [x], [panels[name] for name in shown], sum(heights) + 90, **layout)


def examples_figure(results: StudyResults) -> go.Figure:
    """Tables 1 and 2 as curves, with the published JP(1) beside ours."""
    table, cells = results.table.query("metric == 'absolute'"), []
    for example, paper in ERRORS.query("method == 'jp'").groupby("example"):
        published = dots("JP(1) as published", paper["n"], paper["loss"], PAPER, 15, "star-open")
        cells.append([*_lines(table[table["example"] == example], "n", "loss", 1), published])
    x, y = _sizes(pd.concat([table["n"], ERRORS["n"]])), axis(LOSS_LABELS["absolute"], rangemode="tozero")
    return grid("two-examples", [cells], [x, x], [y], 420, titles=("Example 1", "Example 2"))


def subgroup_figure(results: StudyResults) -> go.Figure:
    """The two panels of the paper's Figure 5, once for each way of sampling."""
    table = results.table[results.table["metric"] == (metric := subgroup_metric(results))]
    splits = {f"Split {split}": rows for split, rows in table.groupby("split", sort=False)}
    cells = [[_lines(rows, "n", measure, 1) for rows in splits.values()] for measure in ("loss", "ess")]
    xs, ys = [_sizes(table["n"])] * len(splits), [LOSS_LABELS[metric], "Effective<br>sample size"]
    return grid("subgroup", cells, xs, ys, 470, titles=list(splits), shares=(2, 1))


def subgroup_metric(results: StudyResults) -> Metric:
    """The paper's, where it applies."""
    return "auc" if results.table["metric"].eq("auc").any() else results.table["metric"].iloc[0]


def _lines(table: pd.DataFrame, x: str, y: str, k: int | str, baseline: str | None = None) -> list[Spec]:
    """One for each method. Given a baseline, the others have the interval for their difference from it."""
    traces = []
    for method in table["method"].unique():
        rows = table[table["method"] == method]
        look: Spec = {"dash": DASHES.get(method, "solid"), "zorder": int(method in DASHES)}
        if baseline not in (None, method):
            look["error_y"] = whiskers(rows["difference"], rows["low"], rows["high"])
        colour = METHOD_COLOURS.get(method, PAPER)
        traces.append(marked_line(label(method, k), rows[x], rows[y], colour, width=2.5, **look))
    return traces


def _sizes(sizes: pd.Series) -> Spec:
    return axis(AXES["n"], tickvals=sizes.unique(), type="log" if sizes.max() > 5 * sizes.min() else "linear")
