"""Each restart's way down the objective."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from edrcore.methods.solver.descent import Stop
from edrcore.methods.solver.subspaces import SAME_SPAN, similarity
from edrcore.present.figures.chart import Spec, chart, dots, marked_line
from edrcore.present.figures.loadings import columns_in
from edrcore.present.figures.style import MODEL, NEUTRAL
from edrcore.results import Fitted
from edrcore.tables.names import counted

ORIGINS = {
    "feature": "a single column",
    "curvature": "the target's curvature",
    "random": "a random guess",
}
NO_SEARCH = "the unweighted model's own direction"
DESCENT_CAPTION = (
    "Each line is one search for the projection; lower is better. A jump is where the kernel's width and the "
    "penalties were chosen again."
)
SPARSE_CAPTION = (
    "After a few steps only the leaders go on. The star is the search's winner. It need not be the lowest "
    "point, since screened starts charge for each column that a projection uses."
)


def descent_figure(fitted: Fitted) -> go.Figure:
    search = fitted.core.search
    traces, winner = [], search.restarts[search.winner]
    for number, restart in enumerate(search.restarts, 1):
        name, colour, width = ("Winning restart", MODEL, 3) if restart is winner else ("Other restarts", NEUTRAL, 1.5)
        more: Spec = {"width": width, "hovertext": f"Restart {number}", "zorder": int(restart is winner)}
        traces.append(marked_line(name, np.arange(len(restart.objectives)), restart.objectives, colour, 4, **more))
    nearest = np.linalg.norm(search.best.projection.T @ winner.path, axis=(1, 2)).argmax()
    kept = dots("Winner", [nearest], [search.best.value], MODEL, 14, "star")
    return chart("restarts", [*traces, kept], "Step", "Objective")


def descent_caption(fitted: Fitted) -> str:
    return f"{DESCENT_CAPTION} {SPARSE_CAPTION}" if fitted.settings.starts == "screened" else DESCENT_CAPTION


def winning_start(fitted: Fitted) -> str:
    search = fitted.core.search
    won = search.restarts[search.winner]
    if won.stop is Stop.NO_FREEDOM:
        return "K is the number of columns, so there is nothing to search for."
    opening = f"Start {search.winner + 1} of {len(search.restarts)} won, from {ORIGINS.get(won.origin, won.origin)}"
    ends = [restart.result.projection for restart in search.restarts if restart.result is not None]
    n_alike = sum(similarity(end, search.best.projection) >= SAME_SPAN for end in ends) - 1
    return f"{opening}; {counted(n_alike, 'other')} agreed." if n_alike else f"{opening}."


def search_outcome(fitted: Fitted) -> str:
    """What became of the search's winner, in plain text that quotes the user's names."""
    model, search = fitted.core, fitted.core.search
    if fitted.settings.starts == "random" or search.restarts[search.winner].stop is Stop.NO_FREEDOM:
        return ""
    winner = f"Its projection ({columns_in(search.best.projection, fitted)})"
    if model.search_won:
        return f"{winner} clearly beat {NO_SEARCH}."
    role = "takes its place" if fitted.settings.n_components == 1 else "comes first, and the search gives any others"
    return f"{winner} did not clearly beat {NO_SEARCH}, which {role}."


def restarts_table(fitted: Fitted) -> pd.DataFrame:
    search = fitted.core.search
    return pd.DataFrame(
        {
            "Restart": f"{number + 1} (won)" if number == search.winner else f"{number + 1}",
            "From": ORIGINS.get(restart.origin, restart.origin),
            "Found": "" if restart.result is None else columns_in(restart.result.projection, fitted),
            "Steps": max(len(restart.objectives) - 1, 0),
            "Objective": np.nan if restart.result is None else restart.result.value,
            "Stop": f"{restart.stop}: {restart.error}" if restart.error else str(restart.stop),
        }
        for number, restart in enumerate(search.restarts)
    )
