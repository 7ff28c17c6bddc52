"""What the picture of the projection shows: some rows of each table, the model to download, and the paper's JP(K)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from edrcore.arrays import Floats, Ints, sample_rows
from edrcore.methods.sample import by_class
from edrcore.methods.solver.subspaces import SAME_SPAN, similarity
from edrcore.methods.variants import REWEIGHTED
from edrcore.present.figures.smoothing import local_mean
from edrcore.results import Fitted, Results

MAX_POINTS = 1500  # of each table


def overruled(fitted: Fitted) -> bool:
    """Whether the weights come from another projection than that on which JP(K) sits."""
    model = fitted.core
    return similarity(model.projection, model.projected.projection) < SAME_SPAN


@dataclass(frozen=True, eq=False)
class Scene:
    """A model's values are a column of numbers in the user's units, or a column of probabilities for each class."""

    fitted: Fitted
    name: str  # of the model
    predictions: pd.DataFrame  # its own, for every test row
    labels: pd.Series  # the test labels that are known, by position
    train: Ints  # the rows to draw
    test: Ints

    @classmethod
    def of(cls, result: Fitted) -> "Scene":
        """Results show the best of our models. A fit with no verdict yet shows the reweighted one."""
        if isinstance(result, Results):
            name, predictions, given = result.report.use, result.rows[result.report.use], result.labels
        else:
            name, predictions, given = REWEIGHTED, result.reweighted, None
        problem, rng = result.problem, np.random.default_rng(0)
        train, test = (sample_rows(len(rows), MAX_POINTS, rng) for rows in (problem.X, problem.X_test))
        return cls(result, name, predictions, problem.test_labels(given), train, test)

    @property
    def sampled(self) -> bool:
        return len(self.train) < len(self.fitted.problem.X) or len(self.test) < len(self.predictions)

    @property
    def is_the_papers(self) -> bool:
        return self.name == REWEIGHTED and self.fitted.settings.refit == "projected"

    def model_at(self, directions: list[int], places: Floats) -> Floats:
        """The model may use more than these directions, so this is its mean over the test rows near each place."""
        classes = self.fitted.target.classes
        columns = slice(1) if classes is None else slice(1, 1 + len(classes))
        return self._near(directions, self.predictions.iloc[self.test, columns].to_numpy(float), places)

    def paper_at(self, directions: list[int], places: Floats) -> Floats:
        """Exact where the picture holds all of JP(K)'s projection, and otherwise a mean, as for the other model."""
        fitted, model, target = self.fitted, self.fitted.core, self.fitted.target
        exact = len(directions) == fitted.settings.n_components and not overruled(fitted)
        if exact:
            rows = np.dot(places, model.projection[:, directions].T)
        else:
            rows = model.encode(fitted.problem.X_test.iloc[self.test])
        predicted = model.paper_fit.predictor.predict(rows)
        values = target.labels(predicted)[:, None] if target.classes is None else by_class(predicted)
        return values if exact else self._near(directions, values, places)

    def _near(self, directions: list[int], values: Floats, places: Floats) -> Floats:
        return local_mean(self.fitted.test_coordinates[self.test][:, directions], values, places)
