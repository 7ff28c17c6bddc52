"""The scikit-learn estimators."""

import warnings
from numbers import Integral, Real
from typing import ClassVar, Literal, Self, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from edrcore.arrays import Floats, generator
from edrcore.data.problem import Note, Task
from edrcore.data.schema.encoding import Table
from edrcore.errors import InputError, NoShiftWarning
from edrcore.model import LinearModel, RegressionLoss, encode, fingerprint, labels_of
from edrcore.progress import Progress, silent
from edrcore.solver.descent import Stop
from edrcore.solver.sample import Sample
from edrcore.solver.search import SearchSettings, Starts
from edrcore.solver.solution import MAX_SEARCH_ROWS, Refit, solve
from edrcore.weights.kernel import effective_sample_size

DEFAULT_LAM = 0.15
DEFAULT_RESTARTS = 4
NO_SHIFT = "No X_test was given, so no shift is assumed and every weight is 1. Pass the test rows as X_test."


class EDREstimator(TransformerMixin, BaseEstimator):
    """What the regressor and the classifier share.

    Parameters
    ----------
    n_components : K, the number of dimensions in which the weights are estimated, from 1 to the encoded columns.
    lam : λ, the price of uneven weights; or "cv" to choose it by 5-fold weighted validation.
    n_restarts : how many starts to descend from.
    refit : the final model. "projected" is the paper's, on the projection alone; "all" fits every feature with the
        projection's weights; "auto" blends the weighted fit with one fitted to imputed test labels.
    starts : "screened" tries many cheap guesses and prefers sparse loadings; "random" is the paper's recipe.
    n_jobs : processes for the restarts. The result does not depend on it.
    random_state : the seed.

    Attributes
    ----------
    components_ : (K, D) orthonormal loadings on the standardised columns `encoded_names_`.
    weights_ : one for each training row, with mean 1.
    ess_ : Kish's effective sample size of `weights_`, in rows.
    coef_, intercept_ : the final model, in the user's units.
    lam_ : the λ that was used.
    restarts_ : each restart's origin, path, objectives and stop reason.
    notes_ : what was done to the data, and any doubts.
    """

    _task: ClassVar[Task]

    def __init__(
        self,
        n_components: int = 1,
        *,
        lam: float | Literal["cv"] = DEFAULT_LAM,
        n_restarts: int = DEFAULT_RESTARTS,
        refit: Refit = "auto",
        starts: Starts = "screened",
        n_jobs: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.n_components = n_components
        self.lam = lam
        self.n_restarts = n_restarts
        self.refit = refit
        self.starts = starts
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self,
        X: Table,
        y: ArrayLike,
        X_test: Table | None = None,
        *,
        groups: ArrayLike | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Fit for the population that `X_test` comes from.

        Rows with one value of `groups` stay on one side of every validation split. `progress` is called with the
        share done.
        """
        self._check_settings()
        encoder, target, sample = encode(X, y, X_test, self._task, getattr(self, "loss", "squared"), groups)
        if self.n_components > len(encoder.names):
            raise InputError(
                f"K (n_components) is {self.n_components}, but there are only {len(encoder.names)} feature(s) "
                f"after encoding. Choose K from 1 to {len(encoder.names)}."
            )
        if X_test is None:
            warnings.warn(NO_SHIFT, NoShiftWarning, stacklevel=2)
        lam = DEFAULT_LAM if self.lam == "cv" else float(self.lam)
        settings = SearchSettings(self.n_components, lam, self.n_restarts, self.starts, self.n_jobs)
        rng = generator(self.random_state)
        solution = solve(sample, settings, self.refit, rng, validate_lam=self.lam == "cv", progress=progress)

        self._solution, self._seed, self._fingerprint = solution, self.random_state, fingerprint(sample)
        self._model = LinearModel(encoder, target, solution.coef)
        self.n_features_in_ = len(encoder.columns)
        self.__dict__.pop("feature_names_in_", None)
        if isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns):
            self.feature_names_in_ = np.array(X.columns, dtype=object)
        self.encoded_names_ = np.array(encoder.names, dtype=object)
        self.components_ = solution.projection.T
        self.weights_ = solution.weights
        self.ess_ = effective_sample_size(solution.weights)
        self.lam_ = solution.settings.lam
        self.restarts_ = solution.search.restarts
        self.notes_ = (*encoder.notes, *self._notes(sample))
        slopes, intercepts = self._model.in_user_units()
        if target.classes is None:
            self.coef_, self.intercept_ = slopes[0], intercepts[0]
        else:
            self.coef_, self.intercept_, self.classes_ = slopes, intercepts, target.classes
        return self

    def predict(self, X: Table) -> np.ndarray:
        scores = self._scores(X)
        return self._model.target.predictions(scores)

    def transform(self, X: Table) -> Floats:
        """The rows' coordinates in the projection, (n, K)."""
        check_is_fitted(self)
        return self._model.encoder.transform(X) @ self.components_.T

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([f"direction {k + 1}" for k in range(len(self.components_))], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _scores(self, X: Table) -> Floats:
        check_is_fitted(self)
        return self._model.scores(X)

    def _check_settings(self) -> None:
        for name, count in (("K (n_components)", self.n_components), ("n_restarts", self.n_restarts)):
            if not isinstance(count, Integral) or count < 1:
                raise InputError(f"{name} is {count!r}. Give a whole number, 1 or more.")
        if self.lam != "cv" and not (isinstance(self.lam, Real) and 0 <= float(self.lam) < np.inf):
            raise InputError(f'lam is {self.lam!r}. Give a number, 0 or more, or "cv".')
        for name, kind in (("refit", Refit), ("starts", Starts), ("loss", RegressionLoss)):
            if hasattr(self, name) and getattr(self, name) not in get_args(kind):
                raise InputError(f"{name} is {getattr(self, name)!r}. Choose one of: {', '.join(get_args(kind))}.")

    def _notes(self, sample: Sample) -> list[Note]:
        notes = [] if sample.shifted else [Note(NO_SHIFT, warning=True)]
        if max(len(sample.train), len(sample.test)) > MAX_SEARCH_ROWS:
            notes.append(
                Note(
                    f"The search for the projection used a sample of up to {MAX_SEARCH_ROWS:,} rows of each table. "
                    "Weights and predictions cover every row."
                )
            )
        for number, restart in enumerate(self.restarts_, 1):
            if restart.stop is Stop.FAILED:
                notes.append(Note(f"Restart {number} failed ({restart.error}). The others were used.", warning=True))
        return notes


class EDRRegressor(RegressorMixin, EDREstimator):
    """A linear regression for a shifted test population.

    `loss` is "squared", or "huber" to resist outliers in y. `EDREstimator` describes the rest.
    """

    _task = "regression"

    def __init__(
        self,
        n_components: int = 1,
        *,
        lam: float | Literal["cv"] = DEFAULT_LAM,
        n_restarts: int = DEFAULT_RESTARTS,
        refit: Refit = "auto",
        loss: RegressionLoss = "squared",
        starts: Starts = "screened",
        n_jobs: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        super().__init__(
            n_components,
            lam=lam,
            n_restarts=n_restarts,
            refit=refit,
            starts=starts,
            n_jobs=n_jobs,
            random_state=random_state,
        )
        self.loss = loss


class EDRClassifier(ClassifierMixin, EDREstimator):
    """A logistic regression, with two classes or more, for a shifted test population. See `EDREstimator`."""

    _task = "classification"

    def predict_proba(self, X: Table) -> Floats:
        """One column for each of `classes_`."""
        scores = self._scores(X)
        return self._model.target.probabilities(scores)

    def score(self, X: Table, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Accuracy. scikit-learn's own refuses labels that `fit` takes, such as 0.5 or `pd.cut`'s intervals."""
        predictions, labels = self.predict(X), labels_of(y)
        check_consistent_length(predictions, labels, sample_weight)
        weights = None if sample_weight is None else np.asarray(sample_weight, float)
        return float(np.average(predictions == labels, weights=weights))
