"""The model: everything that one fit learned. It can be applied to any rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from edrcore.arrays import Floats, Ints, stream
from edrcore.methods.fitting import Fitting
from edrcore.methods.groups import RowIdentities
from edrcore.methods.learners.base import Fit, Learner
from edrcore.methods.learners.own import Own, takes_weights
from edrcore.methods.learners.projected import Projected
from edrcore.methods.linear_model import LinearModel
from edrcore.methods.reweighting import Reweighting
from edrcore.methods.sample import Sample, by_class
from edrcore.methods.solver.descent import Stop
from edrcore.methods.solver.objective import ScoredProjection
from edrcore.methods.solver.search import MAX_SEARCH_ROWS, Search, SearchSettings, choose_lam
from edrcore.methods.solver.subspaces import canonical
from edrcore.methods.target import Predicted, Target
from edrcore.methods.variants import REWEIGHTED, UNWEIGHTED, fit_variants
from edrcore.methods.weights.estimate import weights_from_encoded
from edrcore.methods.weights.kernel import effective_sample_size, mean_one
from edrcore.model.encoding import EncodedTables
from edrcore.model.held_out import Folds, HeldOut, hold_out, loss_features
from edrcore.model.stuck import StuckColumn, stuck_columns
from edrcore.model.support import Baseline, RowSupport, Support
from edrcore.progress import Progress, part_of, silent
from edrcore.tables.note import Note
from edrcore.tables.schema.encoding import Table
from edrcore.tables.schema.schema import Schema

CERTAIN = 0.05  # the Gini impurity to allow even where a model is certain
NO_SHIFT = "No X_test was given, so no shift is assumed and every weight is 1. Pass the test rows as X_test."


@dataclass(frozen=True, eq=False)
class Model:
    schema: Schema
    target: Target
    learner: Learner
    settings: SearchSettings  # with the λ that was used
    seed: int
    search: Search
    projected: ScoredProjection  # JP(K)'s: the search's winner, or the unweighted model's direction
    chosen: ScoredProjection  # the projection that gave the weights, which is mostly that one
    fits: Mapping[str, Fit]  # reweighted and unweighted
    paper_fit: Fit  # JP(K)
    baseline: Baseline
    sample: Sample  # all the rows, or a sample of large tables
    origins: Ints  # the position in the training table of each row that was fitted, which survey weights repeat
    thinned: Ints  # which of those rows the sample has
    table: pd.DataFrame  # the sample's features, parsed but not encoded
    n_train: int
    y_mean: Floats  # coded, over every training row
    n_test: int
    test_weights: tuple[int, Floats] | None  # the survey weights of its own test rows, with a hash of those rows
    identities: RowIdentities  # of every training row, to know it again
    missing_shares: Floats  # of each input column, in training
    ignored: tuple[str, ...]  # the columns that were empty in every test row
    notes: tuple[Note, ...]

    @property
    def sampled_rows(self) -> Ints:
        """The sample's positions in the training table."""
        return self.origins[self.thinned]

    @property
    def projection(self) -> Floats:
        """(D, K), in its canonical basis."""
        return canonical(self.chosen.projection)

    @property
    def search_won(self) -> bool:
        """Whether the search's winner beat the unweighted model's direction."""
        return self.projected is self.search.best

    @property
    def weights(self) -> Floats:
        """The projection's, for the sample's rows."""
        return mean_one(self.fits[REWEIGHTED].weights[self.thinned])

    def row_weights(self, name: str = REWEIGHTED) -> Floats:
        """A fit's weight on each row of the training table, with any survey weight in it."""
        return mean_one(np.bincount(self.origins, self.fits[name].weights, self.n_train).astype(float))

    @property
    def folds(self) -> Folds:
        return Folds(self.sample, self.seed)

    def rng(self, purpose: str) -> np.random.Generator:
        return stream(self.seed, purpose)

    def encode(self, table: Table) -> Floats:
        rows = self.schema.encode(table)
        rows[:, np.isin(self.schema.encoder.sources, self.ignored)] = 0
        return rows

    @cached_property
    def support(self) -> Support:
        """It costs half as much as a linear fit, and predictions do not need it."""
        return Support.fit(self.schema.encoder, self.sample, self.baseline, self.ignored, self.rng("support"))

    def check_support(self, table: Table, rows: Floats) -> RowSupport:
        """`rows` is the table once encoded."""
        encoder = self.schema.encoder
        outside = encoder.outside_training(self.schema.apply(table)).to_numpy()
        return self.support.check(rows, outside & ~np.isin(encoder.columns, self.ignored))

    def stuck_columns(self, table: Table, rows: Floats) -> list[StuckColumn]:
        return stuck_columns(self.schema, table, rows, self.sample.train, self.missing_shares)

    def hidden_by(self, stuck: Sequence[StuckColumn]) -> float:
        """How far a prediction may be off for lack of these columns' real values, in the coded target's units."""
        names = [column.name for column in stuck]
        return float(np.linalg.norm(self.support.column_effect[np.isin(self.schema.columns, names)]))

    def noise(self, name: str, rows: Floats | None = None, predicted: Floats | None = None) -> Floats:
        """The size of error to expect of a fit in each encoded row, or else in each held-out row, up to a factor."""
        if rows is None:
            predicted = self.held_out.predictions[name].values
        elif predicted is None:
            predicted = self.fits[name].predict(rows)
        if self.target.classes is not None:
            return 1 + CERTAIN - (by_class(predicted) ** 2).sum(axis=1)
        return self.held_out.scales[name].held_out if rows is None else self.held_out.scales[name](rows, predicted)

    def usual_error(self, name: str) -> float:
        """A fit's root mean square held-out residual, in the coded target's units, on rows like its test rows."""
        squares = ((self.held_out.predictions[name].values - self.sample.y) ** 2).mean(axis=1)
        return float(np.sqrt(np.average(squares, weights=self.test_loss_weights))) + 1e-12

    def loss_weights(self, rows: Floats, predicted: Floats) -> Floats:
        """Those that make the held-out rows' losses stand for some encoded rows', given the reweighted predictions."""
        return self.held_out.loss_forest.weights(loss_features(rows, self.projection, predicted))

    @cached_property
    def test_predictions(self) -> dict[str, Predicted]:
        """Each fit's, for the sample's test rows."""
        return self.learner.predicted(self.fits, self.sample.test)

    @cached_property
    def test_loss_weights(self) -> Floats:
        return self.loss_weights(self.sample.test, self.test_predictions[REWEIGHTED].values)

    def in_user_units(self, coef: Floats) -> tuple[Floats, Floats]:
        """Slopes (C, D) and intercepts (C,): units of the target, or log-odds, per unit of each column."""
        encoder, target = self.schema.encoder, self.target
        slopes = coef[:-1].T * target.scale / encoder.scale
        return slopes, coef[-1] * target.scale + target.centre - slopes @ encoder.mean

    @cached_property
    def held_out(self) -> HeldOut:
        """It costs a fit for each fold, so it is made on first use."""
        return self.hold_out(silent)

    def hold_out(self, progress: Progress) -> HeldOut:
        """`held_out`, with reports of progress if it has still to be made."""
        if "held_out" not in vars(self):
            vars(self)["held_out"] = hold_out(self.folds, self.learner, self.settings, self.projection, progress)
        return self.held_out

    @cached_property
    def full_weights(self) -> Floats:
        """uLSIF's on all features, for the sample's rows: what the projection is there to improve on."""
        return weights_from_encoded(self.sample.train, self.sample.test, "ulsif", self.rng("weights"))

    @property
    def ess_all_features(self) -> float:
        """Those weights' effective sample size, for as many rows as the training table has."""
        return effective_sample_size(self.full_weights) * self.n_train / len(self.full_weights)


def fit_model(
    tables: EncodedTables,
    learner: Learner,
    settings: SearchSettings,
    seed: int,
    *,
    validate_lam: bool = False,
    progress: Progress = silent,
) -> Model:
    fitting = Fitting(tables.sample, seed)
    thinned, sample = fitting.thinned
    if validate_lam and sample.shifted:
        lam = choose_lam(sample, settings, fitting.rng("lam"), part_of(progress, 0, 0.85))
        settings, progress = replace(settings, lam=lam), part_of(progress, 0.85, 1)
    reweighting = Reweighting(fitting, settings, part_of(progress, 0.1, 0.7))
    fits = fit_variants(learner, reweighting, (REWEIGHTED, UNWEIGHTED))[0]
    progress(0.9)
    model = Model(
        schema=tables.schema,
        target=tables.target,
        learner=learner,
        settings=settings,
        seed=seed,
        search=reweighting.search,
        projected=reweighting.projected,
        chosen=reweighting.projected if learner.on_projection else reweighting.chosen,
        fits=fits,
        paper_fit=fit_variants(Projected(), reweighting, [REWEIGHTED])[0][REWEIGHTED],
        baseline=Baseline(LinearModel(fitting.ridge.coef, sample.loss), fitting.ridge_error, *fitting.span),
        sample=sample,
        origins=tables.origins,
        thinned=thinned,
        table=tables.table.iloc[tables.origins[thinned]].reset_index(drop=True),
        n_train=len(tables.table),
        y_mean=tables.sample.y.mean(axis=0),
        n_test=tables.n_test,
        test_weights=tables.test_weights,
        identities=tables.identities,
        missing_shares=tables.missing_shares,
        ignored=tables.ignored,
        notes=(*tables.notes, *_notes(tables.sample, learner, reweighting.search)),
    )
    progress(1)
    return model


def _notes(sample: Sample, learner: Learner, search: Search) -> list[Note]:
    notes = [] if sample.shifted else [Note(NO_SHIFT, warning=True)]
    if max(len(sample.train), len(sample.test)) > MAX_SEARCH_ROWS:
        sampled = f"The search for the projection used a sample of up to {MAX_SEARCH_ROWS:,} rows of each table."
        notes.append(Note(f"{sampled} Weights and predictions cover every row."))
    for count, restart in enumerate(search.restarts, 1):
        if restart.stop is Stop.FAILED:
            notes.append(Note(f"Restart {count} failed ({restart.error}). The others were used.", warning=True))
    if isinstance(learner, Own) and sample.shifted and not takes_weights(learner.estimator):
        name = type(learner.estimator).__name__
        notes.append(Note(f"{name} takes no weights, so it was fitted on rows resampled in proportion to them."))
    return notes
