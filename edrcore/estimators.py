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
from edrcore.assess.expected import measured_on
from edrcore.assess.intervals import half_widths, interval_ends
from edrcore.assess.metrics import METRICS
from edrcore.assess.verdict import Verdict
from edrcore.docstrings import CLASSIFIER_DOC, REGRESSOR_DOC
from edrcore.errors import InputError, NewPopulationWarning, NoShiftWarning, StuckColumnWarning
from edrcore.methods.learners.base import Fit
from edrcore.methods.registry import Refit, inapplicable, learner_for
from edrcore.methods.sample import by_class
from edrcore.methods.solver.search import SearchSettings, Starts
from edrcore.methods.target import RegressionLoss, labels_of
from edrcore.methods.variants import ADAPTED, REWEIGHTED, UNWEIGHTED
from edrcore.methods.weights.kernel import effective_sample_size
from edrcore.model.adaptation import N_TO_LABEL, Adaptation, LabelledRows, next_to_label
from edrcore.model.encoding import EncodedTables
from edrcore.model.importances import importances
from edrcore.model.model import NO_SHIFT, Model, fit_model
from edrcore.model.populations import other_population
from edrcore.pipelines import check_pipeline
from edrcore.progress import Progress, silent
from edrcore.tables.dataset import Dataset
from edrcore.tables.note import Note
from edrcore.tables.problem import Task
from edrcore.tables.schema.encoding import Table
from edrcore.tables.schema.frames import as_frame
from edrcore.tables.schema.schema import Schema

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
        learner: str | BaseEstimator = "linear",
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
        sample_weight: ArrayLike | None = None,
        test_weight: ArrayLike | None = None,
    ) -> Self:
        """Fit for the population that `X_test` comes from.

        Parameters
        ----------
        X : array or table of shape (n_rows, n_columns)
            A pandas, Polars or Arrow table may have categories, dates and missing values. Columns match by name.
        y : array-like of shape (n_rows,)
        X_test : array or table, optional
            Unlabelled rows of the population to predict. Without them no shift is assumed, with a `NoShiftWarning`.
        groups : array-like of shape (n_rows,), optional
            Rows of one group, such as a person, are always held out together. So are copies of one row.
        progress : callable, optional
            Called with the share done, from 0 to 1.
        schema : Schema, optional
            `prepare`'s `data.schema`. The model then takes any later table just as `read_table` returns it.
        sample_weight, test_weight : array-like, optional
            Survey weights for the rows of `X` and of `X_test`: a weight of 2 is a repeated row, and 0 a removed one.
        """
        self._check_settings()
        if schema is not None and not isinstance(schema, Schema):
            raise InputError("schema must be the `schema` of what `prepare` returned.")
        if X_test is not None:
            check_pipeline(self, X, X_test)
        loss: RegressionLoss = getattr(self, "loss", "squared")
        bounds = getattr(self, "bounds", None)
        tested = None if X_test is None else Dataset(X_test, weights=test_weight)
        tables = EncodedTables(Dataset(X, y, groups, sample_weight), tested, self._task, loss, bounds, schema)
        encoder, learner = tables.schema.encoder, learner_for(self.learner, self.refit, tables.target)
        if self.n_components > len(encoder.names):
            raise InputError(
                f"K (n_components) is {self.n_components}, but there are only {len(encoder.names)} feature(s) "
                f"after encoding. Choose K from 1 to {len(encoder.names)}."
            )
        if X_test is None:
            warnings.warn(NO_SHIFT, NoShiftWarning, stacklevel=2)
        lam, seed = DEFAULT_LAM if self.lam == "cv" else float(self.lam), seed_of(self.random_state)
        search = SearchSettings(self.n_components, lam, self.n_restarts, self.starts, self.n_jobs)
        model = fit_model(tables, learner, search, seed, validate_lam=self.lam == "cv", progress=progress)
        return self.holding(model, has_names=schema is not None or _has_names(X))

    def holding(self, model: Model, adaptation: Adaptation | None = None, *, has_names: bool = True) -> Self:
        """Take on a model that has been fitted, here or before it was saved."""
        self.model_, encoder = model, model.schema.encoder
        self.n_features_in_ = len(encoder.columns)
        self.__dict__.pop("feature_names_in_", None)
        if has_names:
            self.feature_names_in_ = np.array(encoder.columns, dtype=object)
        if model.target.classes is not None:
            self.classes_ = model.target.classes
        self.encoded_names_ = np.array(encoder.names, dtype=object)
        self.components_ = model.projection.T
        self.lam_ = model.settings.lam
        self.restarts_ = model.search.restarts
        return self._become(REWEIGHTED if adaptation is None else adaptation.base, adaptation)

    @property
    def unweighted_(self) -> Self:
        """The same learner, fitted without the test rows."""
        check_is_fitted(self)
        return copy(self)._become(UNWEIGHTED)

    def predict(self, X: Table) -> np.ndarray:
        """A value or a class for each row.

        It gives a `StuckColumnWarning` if a column holds one value in every row, or none, and a `NewPopulationWarning`
        if there are many rows, and they are clearly unlike `fit`'s `X_test`.
        """
        rows = self._checked_rows(X)
        return self.model_.target.labels(self._fit.predicted(rows))

    def in_support(self, X: Table) -> np.ndarray:
        """For each row, False if its prediction is extrapolated.

        The causes are numbers far beyond the training range, and new categories, in columns that matter.
        """
        check_is_fitted(self)
        return self.model_.check_support(X, self.model_.encode(X)).supported

    def rows_to_label(self, X_test: Table, n: int = N_TO_LABEL, *, labelled: ArrayLike = ()) -> Ints:
        """Positions of `n` rows of `X_test` to label for `adapt`, or of all its rows if it has fewer.

        They are a simple random sample, which keeps every estimate valid, even if you label only the first few. A
        larger `n` gives the same rows first, and then more. Given the positions already `labelled`, it gives others.
        """
        check_is_fitted(self)
        if not isinstance(n, Integral) or n < 1:
            raise InputError(f"n is {n!r}. Give a whole number, 1 or more.")
        return next_to_label(len(self.model_.encode(X_test)), self.model_.seed, labelled, n)

    def adapt(self, X_labelled: Table, y_labelled: ArrayLike) -> Self:
        """A new model, corrected with 5 or more labelled test rows. This one is left as it was.

        Blank labels are skipped. With few labels or an unchanged rule the correction stays near zero, and with many it
        approaches a fit on them. The new model's intervals, and `diagnose`'s figures for it, rest on these labels.
        Adapting it again adds the new labels to them. If the labels clearly favour the other of the reweighted and the
        unweighted model, that one is corrected instead.
        """
        check_is_fitted(self)
        model, earlier = self.model_, self.adaptation_
        labelled = LabelledRows.read(model, X_labelled, y_labelled, earlier.labelled if earlier else None)
        sound = ~Adaptation(model, self.variant_, labelled).slips
        measured = measured_on(model, labelled.rows[sound], labelled.y[sound], max(model.n_test - len(labelled.y), 0))
        favourite = Verdict.REWEIGHT if self.variant_ == REWEIGHTED else Verdict.KEEP_UNWEIGHTED
        base = favourite.given(measured, METRICS[self._task][0]).variant
        return copy(self)._become(base, Adaptation(model, base, labelled))

    @property
    def importances_(self) -> pd.Series:
        """Each input column's share of what the predictions rely on."""
        check_is_fitted(self)
        name = self.variant_ if self.adaptation_ is None else ADAPTED
        return importances(self.model_, self.adaptation_)[name].rename("importance")

    def transform(self, X: Table) -> Floats:
        """The rows' coordinates in the projection, of shape (n_rows, n_components)."""
        check_is_fitted(self)
        return self.model_.encode(X) @ self.components_.T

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

    @property
    def _fit(self) -> Fit:
        return self.model_.fits[self.variant_] if self.adaptation_ is None else self.adaptation_.fit

    def _become(self, variant: str, adaptation: Adaptation | None = None) -> Self:
        """Take on the attributes that differ between a fit's models."""
        self.variant_, self.adaptation_ = variant, adaptation
        self.weights_ = self.model_.row_weights(variant)
        self.ess_ = effective_sample_size(self.weights_)
        self.notes_: tuple[Note, ...] = self.model_.notes
        if adaptation is not None and adaptation.warning:
            self.notes_ += (Note(adaptation.warning, warning=True),)
        for name in ("coef_", "intercept_"):
            self.__dict__.pop(name, None)
        if (coef := self._fit.coef) is not None:
            slopes, intercepts = self.model_.in_user_units(coef)
            outputs = 0 if self._task == "regression" else slice(None)
            self.coef_, self.intercept_ = slopes[outputs], intercepts[outputs]
        return self

    def _checked_rows(self, X: Table) -> Floats:
        """The encoded rows, after any warning about them."""
        check_is_fitted(self)
        rows = self.model_.encode(X)
        if stuck := self.model_.stuck_columns(X, rows):
            warnings.warn(" ".join(column.warning for column in stuck), StuckColumnWarning, stacklevel=3)
        elif (self.variant_ == REWEIGHTED or self.adaptation_) and (doubt := other_population(self.model_, rows)):
            warnings.warn(doubt, NewPopulationWarning, stacklevel=3)
        return rows

    def _check_settings(self) -> None:
        for name, count in (("K (n_components)", self.n_components), ("n_restarts", self.n_restarts)):
            if not isinstance(count, Integral) or count < 1:
                raise InputError(f"{name} is {count!r}. Give a whole number, 1 or more.")
        if self.lam != "cv" and not (isinstance(self.lam, Real) and 0 <= float(self.lam) < np.inf):
            raise InputError(f'lam is {self.lam!r}. Give a number, 0 or more, or "cv".')
        for name, kind in (("refit", Refit), ("starts", Starts), ("loss", RegressionLoss)):
            if hasattr(self, name) and getattr(self, name) not in get_args(kind):
                raise InputError(f"{name} is {getattr(self, name)!r}. Choose one of: {', '.join(get_args(kind))}.")
        for name in inapplicable(self.learner, self.refit, getattr(self, "loss", "squared")):
            raise InputError(f"{name} is {getattr(self, name)!r}, which is for the linear learner only. Leave it out.")


def _has_names(X: Table) -> bool:
    return isinstance(frame := as_frame(X), pd.DataFrame) and all(isinstance(name, str) for name in frame.columns)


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
        learner: str | BaseEstimator = "linear",
        bounds: tuple[float | None, float | None] | None = None,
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
        self.bounds = bounds

    def predict_interval(self, X: Table, level: float = 0.9, *, same_rule: bool = False) -> Floats:
        """The low and the high end of an interval for each row's value, of shape (n_rows, 2).

        The intervals are conformal, weighted for the shift, and wider where the model is worse. They allow for the
        usual change in the rule for y, unless `same_rule` says that there is none. After `adapt`, its labels count too.
        The first call repeats the fit on folds, unless `diagnose` has already done so.
        """
        check_is_fitted(self)
        if not (isinstance(level, Real) and 0 < level < 1):
            raise InputError(f"level is {level!r}. Give a share between 0 and 1, such as 0.9.")
        model, rows = self.model_, self.model_.encode(X)
        extrapolated = np.hypot(model.check_support(X, rows).amount, model.hidden_by(model.stuck_columns(X, rows)))
        predicted = self._fit.predict(rows)
        noise = model.noise(self.variant_, rows, None if self.adaptation_ else predicted)
        half = half_widths(model, self.adaptation_ or self.variant_, noise, extrapolated, float(level), same_rule)
        return interval_ends(model, predicted, half, self._fit.bounds)


class EDRClassifier(ClassifierMixin, EDREstimator):
    __doc__ = CLASSIFIER_DOC

    _task = "classification"

    def predict_proba(self, X: Table) -> Floats:
        """The probability of each class, with one column for each of `classes_`."""
        rows = self._checked_rows(X)
        return by_class(self._fit.predict(rows))

    def score(self, X: Table, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Accuracy. scikit-learn's own refuses labels that `fit` takes, such as 0.5 or `pd.cut`'s intervals."""
        predictions, labels = self.predict(X), labels_of(y)
        check_consistent_length(predictions, labels, sample_weight)
        weights = None if sample_weight is None else np.asarray(sample_weight, float)
        return float(np.average(predictions == labels, weights=weights))
