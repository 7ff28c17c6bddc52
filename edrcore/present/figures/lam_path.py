"""The objective's two terms, and the projection that wins, across λ."""

import numpy as np
import plotly.graph_objects as go

from edrcore.methods.weights.kernel import effective_sample_size
from edrcore.present.figures.chart import axis, band, chart, marked_line, note, segment
from edrcore.present.figures.descent import NO_SEARCH
from edrcore.present.figures.loadings import columns_in
from edrcore.present.figures.projection import overruling
from edrcore.present.figures.scene import overruled
from edrcore.present.figures.style import AMBER, MODEL, short
from edrcore.results import Fitted
from edrcore.tables.names import number
from edrcore.teaching.studies.lam_path import GRID, lam_path

PATH_CAPTION = (
    "The search lowers the sum of the two terms. This path compares the projections that this fit found, and some on "
    "columns that barely moved. A fit at another λ searches again, so it may find a better one, or change elsewhere."
)


def lam_path_figure(fitted: Fitted) -> go.Figure:
    path = lam_path(fitted.core)
    x = np.where(path.lams > 0, path.lams, GRID[0] / 2)  # a logarithmic axis has no place for 0
    names = [short(columns_in(winner.projection, fitted)) for winner in path.winners]
    losses, unevenness = np.transpose([(winner.loss_term, winner.variance_term) for winner in path.winners])
    sizes = np.where(np.arange(len(x)) == path.current, 12, 0)
    traces = [
        marked_line("Loss term", x, losses, MODEL, sizes, hovertext=names),
        marked_line("Weights' term", x, unevenness, AMBER, sizes, hovertext=names),
    ]
    edges = np.sqrt(np.r_[x[0], x] * np.r_[x, x[-1]])
    shapes, notes = [segment([x[path.current]] * 2, (0, 0.8), yref="paper")], []
    for at, stretch in enumerate(path.stretches):
        low, high = edges[stretch.start], edges[stretch.stop]
        shapes.append(band(low, high, opacity=0.08 + 0.14 * (at % 2)))
        if high / low > 2:
            notes.append(note(names[stretch.start], np.log10(low * high) / 2, 1 - 0.09 * (at % 2), yref="paper"))
    title = f"Price of uneven weights (λ); this fit has {path.lams[path.current]:g}"
    # The weights' term grows without end, and would flatten the rest.
    y = axis("Term of the objective", range=[0, 1.6 * max(*losses, unevenness[path.current])])
    return chart("lambda-path", traces, axis(title, type="log", dtick=1), y, shapes=shapes, annotations=notes)


def lam_path_reading(fitted: Fitted) -> str:
    """Plain text, which quotes the user's names."""
    path, best = lam_path(fitted.core), fitted.core.search.best
    sentences = [
        f"The search's winner has a loss term of {number(best.loss_term)} and a weights' term of "
        f"{number(best.variance_term)}. λ acts on the weights only by changing the projection."
    ]
    for side, at in path.turns.items():
        other = path.winners[at]
        rows = effective_sample_size(other.weights) / len(other.weights)
        sentences.append(
            f"{side.capitalize()} about {path.lams[at]:.2g}, another wins the search "
            f"({columns_in(other.projection, fitted)}), whose weights keep {rows:.0%} of the rows in play."
        )
    if not fitted.core.search_won:
        sentences.append(f"But a winner is used only if it clearly beats {NO_SEARCH}.")
    return " ".join([*sentences, overruling(fitted)] if overruled(fitted) else sentences)


def where_lam_matters(fitted: Fitted) -> str:
    """Short enough to stand under the slider."""
    if not fitted.core.search_won and fitted.settings.n_components == 1:
        return "λ steers only the search, whose winner is not used here. Expect little change."
    path = lam_path(fitted.core)
    if not path.turns:
        return f"Expect the same projection at any λ up to {path.lams[-1]:g} on these data."
    turns = " and ".join(f"{side} about {path.lams[at]:.2g}" for side, at in path.turns.items())
    return f"On these data, λ starts to change the search's winner {turns}."
