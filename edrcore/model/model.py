"""The model: everything that one fit learned. It can be applied to any rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from edrcore.arrays import Floats, Ints, stream
from edrcore.methods.fitting import Fitting
from edrcore.methods.groups import RowIdentities
from edrcore.methods.learners.base import Fit, Learner
from edrcore.methods.learners.own import Own, takes_weights
from edrcore.methods.learners.projected import Projected
from edrcore.methods.reweighting import Reweighting
from edrcore.methods.sample import Sample
from edrcore.methods.solver.descent import Stop
from edrcore.methods.solver.objective import ScoredProjection
from edrcore.methods.solver.search import MAX_SEARCH_ROWS, Search, SearchSettings, choose_lam
from edrcore.methods.solver.subspaces import canonical
from edrcore.methods.target import Target
from edrcore.methods.variants import REWEIGHTED, UNWEIGHTED, fit_variants
from edrcore.methods.weights.estimate import weights_from_encoded
from edrcore.model.encoding import EncodedTables
from edrcore.model.held_out import Folds, HeldOut, hold_out
from edrcore.model.stuck import StuckColumn, stuck_columns
from edrcore.model.support import RowSupport, Support
from edrcore.progress import Progress, part_of, silent
from edrcore.tables.note import Note
from edrcore.tables.schema.encoding import Table
from edrcore.tables.schema.schema import Schema

NO_SHIFT = "No X_test was given, so no shift is assumed and every weight is 1. Pass the test rows as X_test."


@dataclass(frozen=True, eq=False)
class Model:
    schema: Schema
    target: Target
    learner: Learner
    settings: SearchSettings  # with the λ that was used
    seed: int
    search: Search
    chosen: ScoredProjection  # the projection that gave the weights; `search.best` is the objective's winner
    fits: Mapping[str, Fit]  # reweighted and unweighted
    paper_fit: Fit  # JP(K), on the objective's winner
    support: Support
    sample: Sample  # all the rows, or a sample of large tables
    sampled_rows: Ints  # the sample's positions in the training table
    n_test: int
    identities: RowIdentities  # of every training row, to know it again
    missing_shares: Floats  # of each input column, in training
    ignored: tuple[str, ...]  # the columns that were empty in every test row
    notes: tuple[Note, ...]

    @property
    def n_train(self) -> int:
        return len(self.identities.features)

    @property
    def projection(self) -> Floats:
        """(D, K), in its canonical basis."""
        return canonical(self.chosen.projection)

    @property
    def weights(self) -> Floats:
        """Of every training row."""
        return self.fits[REWEIGHTED].weights

    @property
    def folds(self) -> Folds:
        return Folds(self.sample, self.seed)

    def rng(self, purpose: str) -> np.random.Generator:
        return stream(self.seed, purpose)

    def encode(self, table: Table) -> Floats:
        rows = self.schema.encode(table)
        rows[:, np.isin(self.schema.encoder.sources, self.ignored)] = 0
        return rows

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

    def in_user_units(self, coef: Floats) -> tuple[Floats, Floats]:
        """Slopes (C, D) and intercepts (C,): units of the target, or log-odds, per unit of each column."""
        encoder, target = self.schema.encoder, self.target
        slopes = coef[:-1].T * target.scale / encoder.scale
        return slopes, coef[-1] * target.scale + target.centre - slopes @ encoder.mean

    @cached_property
    def held_out(self) -> HeldOut:
        """It costs five more fits, so it is made on first use."""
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
    sampled_rows, sample = fitting.thinned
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
        chosen=reweighting.search.best if learner.on_projection else reweighting.chosen,
        fits=fits,
        paper_fit=fit_variants(Projected(), reweighting, [REWEIGHTED])[0][REWEIGHTED],
        support=Support.fit(tables.schema.encoder, fitting, tables.ignored),
        sample=sample,
        sampled_rows=sampled_rows,
        n_test=len(tables.sample.test),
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
