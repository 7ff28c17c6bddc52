"""Training and test rows in the projected space, with the weights, the model to download and the paper's."""

import numpy as np
import plotly.graph_objects as go

from edrcore.arrays import Floats
from edrcore.present.figures.chart import (
    DASH,
    Spec,
    axis,
    chart,
    grid,
    line,
    note,
    padded,
    rows_to_predict,
    weighted_rows,
)
from edrcore.present.figures.loadings import columns_in
from edrcore.present.figures.scene import Scene, overruled
from edrcore.present.figures.smoothing import density
from edrcore.present.figures.style import MODEL, PAPER, SERIES, TEST, TRAIN, short
from edrcore.results import Fitted
from edrcore.tables.names import quote

JITTER = 0.18  # of the distance between two classes


def projection_figure(result: Fitted, directions: tuple[int, int] = (0, 1)) -> go.Figure:
    """The target along the one direction, or for K > 1 the plane of two `directions`."""
    scene = Scene.of(result)
    return _along_line(scene) if scene.fitted.settings.n_components == 1 else _on_plane(scene, list(directions))


def projection_caption(result: Fitted) -> str:
    """How to read the figure, in plain text that may quote the user's names."""
    scene = Scene.of(result)
    fitted, k, classes = scene.fitted, scene.fitted.settings.n_components, scene.fitted.target.classes
    sentences = ["Training rows that resemble the test rows get more weight, and a larger circle."]
    many = classes is not None and len(classes) > 2
    what = "prediction" if classes is None else "likeliest class" if many else f"chance of class {quote(classes[1])}"
    mark = "The green line is" if k == 1 else "The shading is" if many else "The green lines trace"
    if scene.is_the_papers:
        sentences.append(f"{mark} the {what} under the paper's JP({k}), which uses the projection alone.")
    else:
        sentences.append(
            f"{mark} the {scene.name} model's {what}, averaged over nearby test rows, since that model uses every "
            f"column. The paper's JP({k}), dashed, uses a projection alone."
        )
    if overruled(fitted):
        sentences.append(overruling(fitted))
    if k == 1:
        if len(scene.labels) < len(scene.predictions):
            sentences.append("Test rows with no label stand at their predictions.")
        sentences.append("In the strip below, good weights move the dotted red curve onto the blue one.")
    else:
        sentences.append("Good weights are large where the test rows are.")
    if scene.sampled:
        sentences.append(
            f"The points are a sample of up to {max(len(scene.train), len(scene.test)):,} rows of each table."
        )
    return " ".join(sentences)


def overruling(fitted: Fitted) -> str:
    model = fitted.core
    won, used = (columns_in(each, fitted) for each in (model.projected.projection, model.projection))
    return (
        f"JP({fitted.settings.n_components}) sits on one projection ({won}), but the weights come from "
        f"another projection ({used}), which promises a clearly better fit to the test rows."
    )


def _along_line(scene: Scene) -> go.Figure:
    fitted, train, rng = scene.fitted, scene.train, np.random.default_rng(0)
    problem, classes, weights = fitted.problem, fitted.target.classes, fitted.estimator.weights_
    z, z_test = fitted.train_coordinates[:, 0], fitted.test_coordinates[:, 0]
    places = np.linspace(*padded(z[train], z_test[scene.test]), 200)

    def heights(y: np.ndarray) -> Floats:
        if classes is None:
            return y.astype(float)
        return (y[:, None] == classes).argmax(axis=1) + rng.uniform(-JITTER, JITTER, len(y))

    above = [_training(z[train], heights(problem.y.iloc[train].to_numpy()), weights[train])]
    known = np.isin(scene.test, scene.labels.index)
    for name, rows, y in (
        ("Test, predicted", scene.test[~known], scene.predictions["prediction"]),
        ("Test, labelled", scene.test[known], scene.labels),
    ):
        if len(rows):
            above.append(
                rows_to_predict(z_test[rows], heights(y.reindex(rows).to_numpy()), name, y is not scene.labels)
            )
    if classes is None:  # a model that runs far beyond the rows must not flatten them
        ticks: Spec = {
            "range": padded(*(each["y"] for each in above), scene.predictions["prediction"].iloc[scene.test])
        }
    else:
        ticks = {"tickvals": np.arange(len(classes)), "ticktext": [short(each) for each in classes]}
    for name, values, look in _models(scene, [0], places[:, None]):
        above.append({"name": name, "x": places, "y": _level(values), "mode": "lines", "line": look})
    below = [
        line(name, places, density(along, weighted, places), colour, 2, dash, showlegend=False, hoverinfo="name")
        for name, along, weighted, colour, dash in (
            ("Training, unweighted", z, None, TRAIN, "dot"),
            ("Training, weighted", z, weights, TRAIN, "solid"),
            ("Test rows", z_test, None, TEST, "solid"),
        )
    ]
    ys = [axis(short(problem.target), **ticks), axis("Density", showticklabels=False, showgrid=False)]
    return grid("projection", [[above], [below]], [_direction_title(fitted, 0)], ys, shares=(7, 2))


def _on_plane(scene: Scene, directions: list[int]) -> go.Figure:
    fitted, classes = scene.fitted, scene.fitted.target.classes
    x, y = fitted.train_coordinates[scene.train][:, directions].T
    x_test, y_test = fitted.test_coordinates[scene.test][:, directions].T
    xs, ys = np.linspace(*padded(x, x_test), 50), np.linspace(*padded(y, y_test), 50)
    places = np.column_stack([each.ravel() for each in np.meshgrid(xs, ys)])
    traces, notes = [_training(x, y, fitted.estimator.weights_[scene.train]), rows_to_predict(x_test, y_test)], []
    for name, values, look in _models(scene, directions, places):
        level, ours = _level(values).reshape(len(ys), len(xs)), look["color"] == MODEL
        surface = {"name": name, "x": xs, "y": ys, "z": level, "hoverinfo": "skip"}
        contours = {"coloring": "none", "showlabels": ours, "labelfont": {"color": MODEL}}
        lines = surface | {"type": "contour", "line": look | {"width": 2 if ours else 1.2}, "contours": contours}
        if classes is None or len(classes) == 2:
            traces.append(lines | {"ncontours": 7})
            continue
        colours = [SERIES[at % len(SERIES)] for at in range(len(classes))]
        if ours:
            shading = {"zmin": 0, "zmax": len(classes) - 1, "colorscale": colours, "opacity": 0.16, "showscale": False}
            traces.append(surface | {"type": "heatmap", **shading})
        for at in np.unique(level[np.isfinite(level)]).astype(int):
            if ours:
                centre = places[level.ravel() == at].mean(axis=0)
                notes.append(note(short(classes[at]), *centre, font={"color": colours[at], "weight": 700}))
            else:  # the likeliest class changes where its lead over the next falls to nothing
                lead = (values[:, at] - np.delete(values, at, axis=1).max(axis=1)).reshape(level.shape)
                traces.append(lines | {"z": lead, "contours": contours | {"start": 0, "end": 0, "size": 1}})
    across, up = (_direction_title(fitted, k) for k in directions)
    return chart("projection", traces, across, up, annotations=notes)


def _models(scene: Scene, directions: list[int], places: Floats) -> list[tuple[str, Floats, Spec]]:
    """Each model's name, values and line."""
    paper, solid = f"Paper's JP({scene.fitted.settings.n_components})", {"color": MODEL, "width": 3.5}
    if scene.is_the_papers:
        return [(paper, scene.paper_at(directions, places), solid)]
    return [
        (f"{scene.name.capitalize()} model", scene.model_at(directions, places), solid),
        (paper, scene.paper_at(directions, places), {"color": PAPER, "width": 2, "dash": DASH}),
    ]


def _level(values: Floats) -> Floats:
    """The number, the chance of the later of two classes, or the position of the likeliest of several."""
    if values.shape[1] <= 2:
        return values[:, -1]
    return np.where(np.isnan(values[:, 0]), np.nan, values.argmax(axis=1))


def _training(x: Floats, y: Floats, weights: Floats) -> Spec:
    return weighted_rows(x, y, weights, 3 + 10 * np.sqrt(weights / max(weights.max(), 4)))


def _direction_title(fitted: Fitted, k: int) -> str:
    return f"Direction {k + 1} ({short(columns_in(fitted.core.projection[:, [k]], fitted))})"
