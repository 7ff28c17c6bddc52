"""One look for every figure: colours that suit colour-blind readers, a projector and both themes."""

import html
from collections.abc import Sequence

import plotly.graph_objects as go

TRAIN = "#D6452F"
TEST = "#2A7FD4"
TRAIN_SYMBOL = "circle"
TEST_SYMBOL = "diamond"
NEUTRAL = "#8A8F98"  # baselines and reference lines
MODEL = "#009E73"  # our fitted model, and whatever else the picture is about
PAPER = "#A868D6"  # the paper's JP(K)
SERIES = (MODEL, "#E69F00", "#A868D6", "#56B4E9", "#CC79A7", "#A6761D", "#B5B52A", "#5F7F8C")
MAX_NAME = 27  # characters; a longer label would squeeze the picture out of a phone

METHOD_COLOURS = {
    "unweighted": NEUTRAL,
    "default": MODEL,
    "all": "#4FB59A",
    "flexible": "#0072B2",
    "flexible_unweighted": "#6F93B3",
    "boosting": "#B0563C",
    "own": "#C2569B",
    "adapted": "#D55E00",
    "jp": PAPER,
    "ulsif": "#E69F00",
    "lsif": "#C7B26B",
    "kliep": "#A6761D",
    "kmm": "#B5B52A",
    "nearest": "#E8895B",
    "gaussian": "#7A9A3A",
    "classifier": "#8C6D62",
    "rp": "#56B4E9",
    "sir": "#5F7F8C",
    "subgroup": "#CC79A7",
    "true": "#A868D6",
    "target": TEST,
    "imputed": MODEL,
}


def literal(text: object) -> str:
    """A user's name or value, made safe for titles, ticks, legends and hovers, where Plotly reads HTML and `%{}`."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def short(text: object) -> str:
    """As `literal`, but a long name loses its middle: a category's value, at the end, is what tells it apart."""
    name, half = str(text), MAX_NAME // 2
    return literal(name if len(name) <= MAX_NAME else f"{name[:half]}…{name[-half:]}")


def name_rows(figure: go.Figure, names: Sequence[str], labels: Sequence[str]) -> None:
    """One row for each name, from the top. Two rows stay apart even if their short labels are the same."""
    figure.update_yaxes(type="category", autorange="reversed", tickvals=names, ticktext=labels)


def finish(figure: go.Figure, *, x: str | None = None, y: str | None = None, height: int = 360) -> go.Figure:
    """Apply the shared layout. Titles live in the page, not in the figure, so that they wrap on a phone."""
    # Assignments, since Plotly's `update` methods take several times as long, and every figure passes through here.
    layout, legend, margin = figure.layout, figure.layout.legend, figure.layout.margin
    layout.height, layout.font.size = height, 14
    margin.l, margin.r, margin.t, margin.b = 10, 10, 30, 10
    legend.orientation, legend.x, legend.y, legend.yanchor, legend.title = "h", 0, 1.02, "bottom", None
    for axes, title in (figure.select_xaxes(), x), (figure.select_yaxes(), y):
        for axis in axes:
            axis.automargin = True
            if title is not None:
                axis.title.text = title
    return figure
