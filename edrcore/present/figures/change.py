"""What changed: the steps from training to the test rows, each column's cost, the segments, and the calibration."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from edrcore.assess.change import STEPS, Change, Steps
from edrcore.assess.estimates import Interval
from edrcore.assess.metrics import LABELS
from edrcore.assess.report import Report
from edrcore.assess.rounding import about, rounded, span
from edrcore.present.figures.evidence import Panel
from edrcore.present.figures.style import (
    MODEL,
    NEUTRAL,
    SERIES,
    TEST,
    TEST_SYMBOL,
    TRAIN,
    finish,
    literal,
    name_rows,
    short,
)
from edrcore.tables.names import number, quote

NO_CAUSE = "These figures describe the data, and prove no cause."
STEP_NAMES = ("Another mix of<br>familiar rows", "Rows unlike any<br>in training", "Another<br>rule")
MAX_BARS = 8


def mean_title(change: Change, target: str) -> str:
    classes = change.assessment.model.target.classes
    return f"Mean of {quote(target)}" if classes is None else f"Share of {quote(classes[change.followed_class])}"


def steps_figure(steps: Steps, title: str) -> go.Figure:
    """A waterfall, with each step's 90% range at its end."""
    parts = [getattr(steps, name) for name in STEPS]
    starts = steps.training + np.cumsum([0, *(part.estimate for part in parts)])
    least = 0.02 * (steps.test.high - steps.test.low)
    sizes = [rounded(abs(part.estimate), steps.test) if abs(part.estimate) > least else "" for part in parts]
    texts = [
        f"{'−' if part.estimate < 0 else '+'}{size}" if size else "0" for part, size in zip(parts, sizes, strict=True)
    ]
    texts[-1] = texts[-1] if steps.rule_is_known else "unknown"
    bars = [Interval(*[steps.training] * 3), *parts, steps.test]
    names = [
        f"{name}<br><b>{text}</b>"
        for name, text in zip(
            ("Training<br>rows", *STEP_NAMES, "Test<br>rows"),
            (rounded(steps.training, steps.test), *texts, about(steps.test)),
            strict=True,
        )
    ]
    bases, heights = np.r_[0, starts[:-1], 0], np.array([bar.estimate for bar in bars])
    figure = go.Figure(
        go.Bar(
            x=names, y=heights, base=bases, marker_color=[TRAIN, *[SERIES[1]] * 3, TEST], hoverinfo="skip", width=0.6
        )
    )
    figure.add_scatter(
        x=names[1:],
        y=(bases + heights)[1:],
        mode="markers",
        marker={"color": NEUTRAL, "size": 7},
        error_y={
            "array": [bar.high - bar.estimate for bar in bars[1:]],
            "arrayminus": [bar.estimate - bar.low for bar in bars[1:]],
            "thickness": 2,
            "width": 8,
        },
        hovertext=[span(bar) for bar in bars[1:]],
        hoverinfo="text",
    )
    for at, level in enumerate(starts):
        figure.add_shape(
            type="line",
            x0=at + 0.3,
            x1=at + 0.7,
            y0=level,
            y1=level,
            line={"color": NEUTRAL, "width": 1, "dash": "dot"},
        )
    return finish(figure, y=literal(title), height=330).update_layout(showlegend=False).update_xaxes(tickangle=0)


def steps_reading(change: Change) -> str:
    unknown = " Without labels the rule's step is unknown, and its line shows the size that it usually has."
    whose = "your own" if change.model == "own" else f"the {change.model}"
    is_open = not change.error.rule_is_known and not change.assessment.same_rule
    return (
        f"The steps add up, for {whose} model. A line is a 90% range. The rule is how the target depends on "
        f"the features.{unknown * is_open} {NO_CAUSE}"
    )


def columns_panel(change: Change, target: str) -> Panel:
    table = change.columns.head(MAX_BARS)
    keys = [str(at) for at in table.index]
    figure = go.Figure()
    for column, name, colour in (
        ("error", "Size of the errors", SERIES[1]),
        ("mean", mean_title(change, target), MODEL),
    ):
        figure.add_bar(
            x=table[column], y=keys, orientation="h", name=literal(name), marker_color=colour, hovertemplate="%{x:+.3g}"
        )
    name_rows(
        figure,
        keys,
        [
            short(name) + ", how often missing" * (what == "missing")
            for name, what in zip(table["column"], table["what"], strict=True)
        ],
    )
    finish(figure, x="What its shift adds", height=130 + 40 * len(table))
    reading = (
        "Each bar is what would go if that one column were as in training again. A column can move far and "
        "cost nothing."
    )
    if len(table) and table["cost"].iloc[0] > 0:
        first = table.iloc[0]
        moves = f"moves the predictions by {first['mean']:+.3g} on average"
        added = f"{moves}, and the size of the errors by {first['error']:+.3g}"
        reading = f"The shift in {quote(first['column'])} costs most: it {added}. {reading}"
    return Panel("Which columns cost most?", reading, figure)


def segments_panel(report: Report, column: str, target: str) -> Panel:
    table, change = report.segments(column), report.change
    classes = report.assessment.model.target.classes
    mean = "mean" if classes is None else f"share {classes[change.followed_class]}"

    def with_range(title: str) -> list[str]:
        return [span(Interval(*each)) for each in table[[title, f"{title} low", f"{title} high"]].to_numpy()]

    shown = {
        "Segment": table.index + np.where(table["small"], " (few rows)", ""),
        "Test rows": table["rows"].to_numpy(),
        "Share in training": [f"{each:.0%}" if pd.notna(each) else "" for each in table["training share"]],
        "Share in test": [f"{each:.0%}" for each in table["test share"]],
        LABELS[change.metric]: with_range("error"),
        f"Test: {mean_title(change, target).lower()[:1]}{mean_title(change, target)[1:]}": with_range(mean),
        "In training": [number(each) if pd.notna(each) else "" for each in table[f"training {mean}"]],
    } | ({"Labels": table["labels"].to_numpy()} if report.n_labels else {})
    reading = (
        f"The error is largest where {quote(column)} is {quote(table['error'].idxmax())}. Weighted by their "
        "shares, the segments add up to the whole."
    )
    return Panel(f"By {column}", reading, table=pd.DataFrame(shown))


def change_panels(report: Report, target: str) -> list[Panel]:
    """For a reader who has never seen the app."""
    change, steps = report.change, report.change.mean
    moved = (
        f"{mean_title(change, target)}: {rounded(steps.training, steps.test)} in training, and "
        f"{span(steps.test)} in the test rows."
    )
    return [
        Panel("The error", f"{change} {steps_reading(change)}", steps_figure(change.error, LABELS[change.metric])),
        Panel("The target", moved, steps_figure(steps, mean_title(change, target))),
        columns_panel(change, target),
        segments_panel(report, change.telling_columns[0], target),
    ]


def calibration_figure(curve: pd.DataFrame, threshold: float | None = None) -> go.Figure:
    top = min(1.0, 1.1 * float(max(curve["high"].max(), curve["predicted"].max(), threshold or 0)))
    figure = go.Figure(
        go.Scatter(x=[0, top], y=[0, top], mode="lines", line={"color": NEUTRAL, "dash": "dash"}, hoverinfo="skip")
    )
    reach = {"array": curve["high"] - curve["real"], "arrayminus": curve["real"] - curve["low"], "thickness": 1.5}
    marker = {"color": TEST, "symbol": TEST_SYMBOL, "size": 9}
    figure.add_scatter(
        x=curve["predicted"],
        y=curve["real"],
        mode="lines+markers",
        marker=marker,
        error_y=reach,
        hovertemplate="%{y:.0%}<extra></extra>",
    )
    if threshold is not None:
        figure.add_vline(threshold, line={"color": MODEL, "width": 2}, annotation_text="Threshold")
    figure.update_xaxes(tickformat=".0%").update_yaxes(tickformat=".0%")
    return finish(figure, x="Predicted chance", y="Real share to expect", height=280).update_layout(showlegend=False)
