"""What changed: the steps from training to the test rows, each column's cost, the segments, and the calibration."""

import re
from dataclasses import astuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from edrcore.assess.change import STEPS, Change, Steps, shift_in
from edrcore.assess.estimates import Interval
from edrcore.assess.metrics import LABELS
from edrcore.assess.report import Report
from edrcore.assess.rounding import running_sum, span
from edrcore.assess.wording import whose
from edrcore.present.figures.chart import (
    DASH,
    axis,
    bars,
    chart,
    dots,
    marked_line,
    named_rows,
    segment,
    upright,
    whiskers,
)
from edrcore.present.figures.evidence import Panel
from edrcore.present.figures.style import AMBER, MODEL, NEUTRAL, TEST, TEST_SYMBOL, TRAIN, literal, short
from edrcore.tables.names import number, quote

NO_CAUSE = "These figures describe the data, and prove no cause."
STEP_NAMES = (
    "Training<br>rows",
    "Another mix of<br>familiar rows",
    "Rows unlike any<br>in training",
    "Another<br>rule",
    "Test<br>rows",
)
MAX_BARS = 8


def mean_title(change: Change, target: str) -> str:
    classes = change.assessment.model.target.classes
    return f"Mean of {quote(target)}" if classes is None else f"Share of {quote(classes[change.followed_class])}"


def steps_figure(steps: Steps, title: str) -> go.Figure:
    """A waterfall, with each step's 90% range at its end."""
    parts = [getattr(steps, name) for name in STEPS]
    sizes, ranges = [part.estimate for part in parts], [*parts, steps.test]
    levels = steps.training + np.cumsum([0, *sizes])
    texts = running_sum(levels.tolist(), steps.test)
    texts[-2] = texts[-2] if steps.rule_is_known else "unknown"
    names = [f"{name}<br><b>{text}</b>" for name, text in zip(STEP_NAMES, texts, strict=True)]
    trace = {"type": "bar", "name": "Step", "x": names, "width": 0.6, "marker_color": [TRAIN, *[AMBER] * 3, TEST]}
    trace |= {"y": [steps.training, *sizes, steps.test.estimate], "base": [0, *levels[:-1], 0], "hoverinfo": "skip"}
    ends = dots("Level after it (90%)", names[1:], [*levels[1:], steps.test.estimate], NEUTRAL, 7, hoverinfo="text")
    ends |= {"error_y": whiskers(*np.transpose(list(map(astuple, ranges)))), "hovertext": list(map(span, ranges))}
    links = [segment((at + 0.3, at + 0.7), (level, level), line_width=1) for at, level in enumerate(levels)]
    name = "steps-" + re.sub(r"\W+", "-", title.lower()).strip("-")
    return chart(name, [trace, ends], axis("", tickangle=0), literal(title), 330, shapes=links, showlegend=False)


def steps_reading(change: Change) -> str:
    steps, unknown = change.error, ""
    if not steps.rule_is_known and not change.assessment.same_rule:
        unknown = " With no familiar rows, a change in it cannot be told apart from the new rows."
        if steps.rule.low < steps.rule.high:
            unknown = " Without labels its step is unknown, and its line shows the size that it usually has."
    return (
        f"The steps add up, for {whose(change.model)} model. A line is a 90% range. The rule is how the target "
        f"depends on the features.{unknown} {NO_CAUSE}"
    )


def columns_panel(change: Change) -> Panel:
    table = change.columns.head(MAX_BARS)
    remarks = np.where(table["what"] == "missing", ", how often missing", "")
    rows = [f"{name}{remark}" for name, remark in zip(table["column"], remarks, strict=True)]
    labels = [short(name) + remark for name, remark in zip(table["column"], remarks, strict=True)]
    classes = change.assessment.model.target.classes
    mean = "Mean prediction" if classes is None else f"Mean chance of {quote(classes[change.followed_class])}"
    traces = [
        bars("Size of the errors", table["error"], rows, AMBER),
        bars(literal(mean), table["mean"], rows, MODEL),
    ]
    x = axis("What its shift adds", zeroline=True)
    figure = chart("cost-of-each-column", traces, x, named_rows(rows, labels), 130 + 40 * len(table))
    sentences = []
    for effect, what in ("error", "size of the errors"), ("mean", mean[0].lower() + mean[1:]):
        if table[effect].any():
            row = table.iloc[table[effect].abs().argmax()]
            direction = "raises" if row[effect] > 0 else "lowers"
            size = number(abs(row[effect]))
            sentences.append(f"The {what} moves most with {shift_in(row)}, which {direction} it by {size}.")
    sentences.append(
        "Each bar is what would go if that one column were as in training again, going by the reweighted model. So "
        "the bars need not add up to the steps, and a column can move far and change nothing."
    )
    return Panel("Which columns matter most?", " ".join(sentences), figure)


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
        mean_title(change, target): with_range(mean),
        "In training": [number(each) if pd.notna(each) else "" for each in table[f"training {mean}"]],
    } | ({"Labels": table["labels"].to_numpy()} if report.n_labels else {})
    reading = (
        f"The error is largest where {quote(column)} is {quote(table['error'].idxmax())}. Weighted by their "
        "shares, the segments add up to the whole."
    )
    return Panel(f"By {column}", reading, table=pd.DataFrame(shown))


def change_panels(report: Report, target: str) -> list[Panel]:
    """For a reader who has never seen the app."""
    change = report.change
    return [
        Panel("The error", f"{change} {steps_reading(change)}", steps_figure(change.error, LABELS[change.metric])),
        Panel("The target", report.totals, steps_figure(change.mean, mean_title(change, target))),
        columns_panel(change),
        segments_panel(report, change.telling_columns[0], target),
    ]


def calibration_figure(curve: pd.DataFrame, threshold: float | None = None) -> go.Figure:
    top = min(1.0, 1.1 * float(max(curve["high"].max(), curve["predicted"].max(), threshold or 0)))
    interval = whiskers(curve["real"], curve["low"], curve["high"])
    trace = marked_line("Calibration", curve["predicted"], curve["real"], TEST, 9, TEST_SYMBOL, error_y=interval)
    shapes = [segment((0, top), (0, top), dash=DASH)]
    if threshold is not None:
        shapes.append(upright(threshold, "Threshold", MODEL, "solid"))
    x, y = (axis(title, tickformat=".0%") for title in ("Predicted chance", "Real share to expect"))
    return chart("calibration", [trace], x, y, 280, shapes=shapes)
