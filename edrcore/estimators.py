"""The scikit-learn estimators."""

import warnings
from copy import copy
from numbers import Integral, Real
from typing import ClassVar, Literal, Self, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from edrcore.arrays import Floats, Ints, seed_of
from edrcore.docstrings import CLASSIFIER_DOC, REGRESSOR_DOC
from edrcore.errors import InputError, NewPopulationWarning, NoShiftWarning
from edrcore.labels.adaptation import N_TO_LABEL, labelling_order
from edrcore.methods.coding import fit_coding
from edrcore.methods.learners.recipe import UNWEIGHTED, LearnerName, Recipe, Refit, learner_for
from edrcore.methods.learners.ridge import Line
from edrcore.methods.sample import by_class
from edrcore.methods.solver.search import SearchSettings, Starts
from edrcore.methods.target import RegressionLoss, labels_of
from edrcore.methods.weights.kernel import effective_sample_size
from edrcore.model import Model
from edrcore.notes import NO_SHIFT, bound_notes, fit_notes
from edrcore.progress import Progress, silent
from edrcore.tables.problem import Note, Task
from edrcore.tables.schema.encoding import Table
from edrcore.tables.schema.frames import as_frame
from edrcore.tables.schema.schema import Schema
from edrcore.training import train

DEFAULT_LAM = 0.15
DEFAULT_RESTARTS = 4


class EDREstimator(TransformerMixin, BaseEstimator):
    """What the regressor and the classifier share. Their own docstrings describe it."""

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
        random_state: int | np.random.RandomState | None = 0,
        learner: LearnerName | BaseEstimator = "linear",
    ) -> None:
        self.n_components = n_components
        self.lam = lam
        self.n_restarts = n_restarts
        self.refit = refit
        self.starts = starts
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.learner = learner

    def fit(
        self,
        X: Table,
        y: ArrayLike,
        X_test: Table | None = None,
        *,
        groups: ArrayLike | None = None,
        progress: Progress = silent,
        schema: Schema | None = None,
    ) -> Self:
        """Fit for the population that `X_test` comes from.

        Parameters
        ----------
        X : array or table of shape (n_rows, n_columns)
            A pandas, Polars or Arrow table may have categories, dates and gaps, and its columns are matched by name.
        y : array-like of shape (n_rows,)
        X_test : array or table, optional
            Unlabelled rows of the population to predict. Without them no shift is assumed, with a `NoShiftWarning`.
        groups : array-like of shape (n_rows,), optional
            Rows of one group, such as a person, are always held out together. So are copies of one row.
        progress : callable, optional
            Called with the share done, from 0 to 1.
        schema : Schema, optional
            `prepare`'s `data.schema`. The model then takes any later table just as `read_table` returns it.
        """
        self._check_settings()
        if schema is not None and not isinstance(schema, Schema):
            raise InputError("schema must be the `schema` of what `prepare` returned.")
        coding = fit_coding(X, y, self._task, getattr(self, "loss", "squared"), schema)
        sample, notes = coding.sample(X, y, X_test, groups)
        encoder, learner = coding.encoder, learner_for(self.learner, self.refit, coding.target)
        if self.n_components > len(encoder.names):
            raise InputError(
                f"K (n_components) is {self.n_components}, but there are only {len(encoder.names)} feature(s) "
                f"after encoding. Choose K from 1 to {len(encoder.names)}."
            )
        if X_test is None:
            warnings.warn(NO_SHIFT, NoShiftWarning, stacklevel=2)
        lam = DEFAULT_LAM if self.lam == "cv" else float(self.lam)
        recipe = Recipe(learner, SearchSettings(self.n_components, lam, self.n_restarts, self.starts, self.n_jobs))
        training = train(
            coding, sample, recipe, seed_of(self.random_state), validate_lam=self.lam == "cv", progress=progress
        )

        self.n_features_in_ = len(encoder.columns)
        self.__dict__.pop("feature_names_in_", None)
        if schema is not None or (
            isinstance(frame := as_frame(X), pd.DataFrame) and all(isinstance(name, str) for name in frame.columns)
        ):
            self.feature_names_in_ = np.array(encoder.columns, dtype=object)
        if coding.target.classes is not None:
            self.classes_ = coding.target.classes
        self.encoded_names_ = np.array(encoder.names, dtype=object)
        self.components_ = training.projection.T
        self.lam_ = training.recipe.search.lam
        self.restarts_ = training.search.restarts
        self._data_notes = (*encoder.notes, *notes, *fit_notes(training))
        self.__dict__.pop("unweighted_", None)
        self.unweighted_: Self = copy(self)._become(Model(training, UNWEIGHTED), sample.test)
        return self._become(Model(training), sample.test)

    def predict(self, X: Table) -> np.ndarray:
        """A value or a class for each row.

        It gives a `NewPopulationWarning` if there are many rows, and they are clearly unlike `fit`'s `X_test`.
        """
        predicted = self._predicted(X)
        return self.model_.coding.target.labels(predicted)

    def in_support(self, X: Table) -> np.ndarray:
        """For each row, False if its prediction rests on values that training cannot vouch for.

        Those are numbers far beyond the training range, and categories that training lacks, in columns that matter.
        """
        check_is_fitted(self)
        return self.model_.training.support.check(X).supported

    def rows_to_label(self, X_test: Table, n: int = N_TO_LABEL, *, labelled: ArrayLike = ()) -> Ints:
        """Positions of `n` rows of `X_test` to label for `adapt`, or of all its rows if it has fewer.

        They are a simple random sample, which keeps every estimate valid, even if you label only the first few. A
        larger `n` gives the same rows first, and then more. Given the positions already `labelled`, it gives others.
        """
        check_is_fitted(self)
        if not isinstance(n, Integral) or n < 1:
            raise InputError(f"n is {n!r}. Give a whole number, 1 or more.")
        order = labelling_order(len(self.model_.coding.rows(X_test)), self.model_.training.seed)
        return order[~np.isin(order, labelled)][:n]

    def adapt(self, X_labelled: Table, y_labelled: ArrayLike) -> Self:
        """A new model, corrected with 5 or more labelled test rows. This one is left as it was.

        Blank labels are skipped. With few labels or an unchanged rule the correction stays near zero, and with many it
        approaches a fit on them. The new model's intervals, and `diagnose`'s figures for it, rest on these labels.
        Adapting it again adds the new labels to them.
        """
        check_is_fitted(self)
        adapted = copy(self)
        adapted.unweighted_ = self.unweighted_ if self.model_.name != UNWEIGHTED or self.model_.adaptation else self
        return adapted._become(self.model_.adapted(X_labelled, y_labelled))

    @property
    def importances_(self) -> pd.Series:
        """Each input column's share of what the predictions rely on. It is worked out on first use."""
        check_is_fitted(self)
        return self.model_.importances

    def transform(self, X: Table) -> Floats:
        """The rows' coordinates in the projection, of shape (n_rows, n_components)."""
        check_is_fitted(self)
        return self.model_.coding.rows(X) @ self.components_.T

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """The names of `transform`'s columns. `input_features`, if given, must be the ones seen in `fit`."""
        check_is_fitted(self)
        if input_features is not None:
            given = np.asarray(input_features, object)
            if not np.array_equal(given, getattr(self, "feature_names_in_", given)):
                raise InputError("input_features is not equal to feature_names_in_.")
            if len(given) != self.n_features_in_:
                raise InputError(
                    f"input_features should have length equal to number of features ({self.n_features_in_}), "
                    f"got {len(given)}."
                )
        return np.array([f"direction {k + 1}" for k in range(len(self.components_))], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _become(self, model: Model, test: Floats | None = None) -> Self:
        """Take on the attributes that differ between a fit's models. `test` is every encoded test row, if at hand."""
        training, predictor = model.training, model.predictor
        self.model_ = model
        self.weights_ = np.ones(len(training.hashes)) if model.name == UNWEIGHTED else training.weighting.weights
        self.ess_ = effective_sample_size(self.weights_)
        self.notes_: tuple[Note, ...] = (*self._data_notes, *bound_notes(model, test), *model.label_notes)
        for name in ("coef_", "intercept_"):
            self.__dict__.pop(name, None)
        if isinstance(predictor, Line):
            self.coef_: Floats
            self.intercept_: Floats
            slopes, intercepts = model.coding.in_user_units(predictor.coef)
            self.coef_, self.intercept_ = (
                (slopes[0], intercepts[0]) if self._task == "regression" else (slopes, intercepts)
            )
        return self

    def _predicted(self, X: Table) -> Floats:
        check_is_fitted(self)
        rows = self.model_.coding.rows(X)
        if doubt := self.model_.other_population(rows):
            warnings.warn(doubt, NewPopulationWarning, stacklevel=3)
        return self.model_.predictor.predict(rows)

    def _check_settings(self) -> None:
        for name, count in (("K (n_components)", self.n_components), ("n_restarts", self.n_restarts)):
            if not isinstance(count, Integral) or count < 1:
                raise InputError(f"{name} is {count!r}. Give a whole number, 1 or more.")
        if self.lam != "cv" and not (isinstance(self.lam, Real) and 0 <= float(self.lam) < np.inf):
            raise InputError(f'lam is {self.lam!r}. Give a number, 0 or more, or "cv".')
        for name, kind in (("refit", Refit), ("starts", Starts), ("loss", RegressionLoss)):
            if hasattr(self, name) and getattr(self, name) not in get_args(kind):
                raise InputError(f"{name} is {getattr(self, name)!r}. Choose one of: {', '.join(get_args(kind))}.")
        if isinstance(self.learner, str) and self.learner not in get_args(LearnerName):
            raise InputError(f'learner is {self.learner!r}. Give "linear", "flexible" or a scikit-learn estimator.')
        for name, default in (("refit", "auto"), ("loss", "squared")):
            if self.learner != "linear" and (value := getattr(self, name, default)) != default:
                raise InputError(f"{name} is {value!r}, which applies to the linear learner only. Leave it out.")


class EDRRegressor(RegressorMixin, EDREstimator):
    __doc__ = REGRESSOR_DOC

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
        random_state: int | np.random.RandomState | None = 0,
        learner: LearnerName | BaseEstimator = "linear",
    ) -> None:
        super().__init__(
            n_components,
            lam=lam,
            n_restarts=n_restarts,
            refit=refit,
            starts=starts,
            n_jobs=n_jobs,
            random_state=random_state,
            learner=learner,
        )
        self.loss = loss

    def predict_interval(self, X: Table, level: float = 0.9) -> Floats:
        """The low and the high end of an interval for each row's value, of shape (n_rows, 2).

        The intervals are conformal, weighted for the shift, and wider where the model is worse. They hold about `level`
        of the test rows if y follows the same rule there; after `adapt`, they rest on its labels instead. The first
        call repeats the fit on five folds, unless `diagnose` has already done so.
        """
        check_is_fitted(self)
        if not (isinstance(level, Real) and 0 < level < 1):
            raise InputError(f"level is {level!r}. Give a share between 0 and 1, such as 0.9.")
        return self.model_.intervals(X, float(level))


class EDRClassifier(ClassifierMixin, EDREstimator):
    __doc__ = CLASSIFIER_DOC

    _task = "classification"

    def predict_proba(self, X: Table) -> Floats:
        """The probability of each class, with one column for each of `classes_`."""
        return by_class(self._predicted(X))

    def score(self, X: Table, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Accuracy. scikit-learn's own refuses labels that `fit` takes, such as 0.5 or `pd.cut`'s intervals."""
        predictions, labels = self.predict(X), labels_of(y)
        check_consistent_length(predictions, labels, sample_weight)
        weights = None if sample_weight is None else np.asarray(sample_weight, float)
        return float(np.average(predictions == labels, weights=weights))
