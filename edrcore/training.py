"""Everything that one call of `fit` learned. The model, its unweighted twin and their adaptations all share it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from edrcore.arrays import Floats, Ints, stream
from edrcore.evaluation.carry import carry_weights
from edrcore.evaluation.estimates import Evaluation
from edrcore.evaluation.heldout import N_FOLDS, Folds, HeldOut, room_to_learn
from edrcore.evaluation.row_intervals import Calibration, MissSize
from edrcore.evaluation.support import Support
from edrcore.methods.coding import Coding
from edrcore.methods.groups import row_hashes
from edrcore.methods.learners.base import Fitting, Predictor, Weighting
from edrcore.methods.learners.projected import Projected
from edrcore.methods.learners.projection import searched
from edrcore.methods.learners.recipe import REWEIGHTED, UNWEIGHTED, Recipe
from edrcore.methods.learners.ridge import Line
from edrcore.methods.losses import is_classification
from edrcore.methods.sample import Sample
from edrcore.methods.solver.objective import Assessment
from edrcore.methods.solver.search import Search, choose_lam
from edrcore.methods.weights.estimate import weights_from_encoded
from edrcore.methods.weights.kernel import mean_one
from edrcore.progress import Progress, part_of, silent

Kept = TypeVar("Kept")


@dataclass(frozen=True, eq=False)
class Training:
    """The slow parts, such as the held-out fits, are worked out on first use and then kept."""

    coding: Coding
    recipe: Recipe  # with the λ that was used
    seed: int
    search: Search
    candidate: Assessment  # the projection that gave the weights; `search.best` is the objective's winner
    weighting: Weighting
    predictors: dict[str, Predictor]  # reweighted and unweighted
    paper_model: Line  # JP(K), on the objective's winner
    line: Line  # the unweighted linear model
    line_miss: float  # its root mean square held-out miss
    sample: Sample  # all the rows, or a sample of a large table
    rows: Ints  # the sample's positions in the training table
    n_test: int
    span: Floats  # (2, D): each encoded column's least and greatest training value
    hashes: np.ndarray  # of every training row, to know it again
    fingerprint: Floats
    worked_out: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        """A pickled model is the same whatever has been asked of it."""
        return self.__dict__ | {"worked_out": {}}

    def kept(self, key: Hashable, compute: Callable[[], Kept]) -> Kept:
        if key not in self.worked_out:
            self.worked_out[key] = compute()
        return self.worked_out[key]

    def rng(self, purpose: str) -> np.random.Generator:
        return stream(self.seed, purpose)

    @property
    def projection(self) -> Floats:
        """(D, K), in its canonical basis."""
        assert self.weighting.projection is not None
        return self.weighting.projection

    @property
    def folds(self) -> Folds:
        return Folds(self.sample, self.seed)

    def held_out(self, progress: Progress = silent) -> dict[str, HeldOut]:
        return self.kept("held out", lambda: self.folds.run(self.recipe.in_folds().methods(), progress))

    @property
    def fold_weights(self) -> Floats:
        """Each row's weight on its own fold's projection, which that row did not help to choose."""
        ratios = self.held_out()[REWEIGHTED].ratios
        return mean_one(ratios) if ratios is not None and self.sample.shifted else np.ones(len(self.rows))

    @property
    def full_weights(self) -> Floats:
        """uLSIF's on all features, for the sample's rows: what the projection is there to improve on."""
        sample = self.sample
        return self.kept("full", lambda: weights_from_encoded(sample.train, sample.test, "ulsif", self.rng("weights")))

    @property
    def evaluation(self) -> Evaluation:
        return self.kept("evaluation", self._evaluate)

    @property
    def support(self) -> Support:
        parts = self.coding, self.sample, self.span, self.line, self.line_miss
        return self.kept("support", lambda: Support.fit(*parts, self.rng("support")))

    def miss_size(self, name: str) -> MissSize:
        sample, held_out = self.sample, self.held_out()[name].predictions
        return self.kept((name, "miss"), lambda: MissSize.fit(sample, held_out, self.rng("miss size")))

    def calibration(self, name: str) -> Calibration:
        misses = np.abs(self.sample.y - self.held_out()[name].predictions)[:, 0]
        return Calibration(misses / self.miss_size(name).on_own_rows, self.evaluation.weights + self.fold_weights)

    def _evaluate(self) -> Evaluation:
        sample, target, projection = self.sample, self.coding.target, self.candidate.projection
        predictions = {name: each.predictions for name, each in self.held_out().items()}
        carry = None
        if sample.shifted:
            misses = np.hstack(
                [np.abs(predictions[name] - sample.y).sum(axis=1, keepdims=True) for name in self.predictors]
            )
            # Errors often grow with the prediction, or along the projection, so the forest may split on both.
            train = np.hstack([sample.train, sample.train @ projection, predictions[REWEIGHTED]])
            test = np.hstack([sample.test, sample.test @ projection, self.predictors[REWEIGHTED].predict(sample.test)])
            errors = misses**2 if is_classification(sample.loss) else misses
            carry = carry_weights(train, test, errors, self.rng("carry"))
        share_seen = len(self.rows) * (1 - 1 / N_FOLDS) / len(self.hashes)
        learning = {name: room_to_learn(predictor, share_seen) for name, predictor in self.predictors.items()}
        y = target.labels(sample.y)
        return Evaluation(target, y, predictions, self.n_test, carry, sample.groups, learning=learning)


def train(
    coding: Coding,
    sample: Sample,
    recipe: Recipe,
    seed: int,
    *,
    validate_lam: bool = False,
    progress: Progress = silent,
) -> Training:
    fitting = Fitting(sample, seed)
    rows, thinned = fitting.thinned
    if validate_lam and sample.shifted:
        lam = choose_lam(thinned, recipe.search, fitting.rng("lam"), part_of(progress, 0, 0.85))
        recipe, progress = replace(recipe, search=replace(recipe.search, lam=lam)), part_of(progress, 0.85, 1)
    ridge = fitting.ridge
    progress(0.1)
    search = searched(fitting, recipe.search, part_of(progress, 0.1, 0.7))
    reweighted = recipe.reweighted(fitting).predictor
    progress(0.9)
    paper_model = replace(recipe, learner=Projected()).reweighted(fitting).predictor
    assert isinstance(paper_model, Line)
    training = Training(
        coding=coding,
        recipe=recipe,
        seed=seed,
        search=search,
        candidate=recipe.candidate(fitting),
        weighting=recipe.weighting(fitting),
        predictors={REWEIGHTED: reweighted, UNWEIGHTED: recipe.unweighted(fitting).predictor},
        paper_model=paper_model,
        line=Line(ridge.coef, sample.loss),
        line_miss=float(np.sqrt(np.mean((sample.loss.mean(ridge.held_out_scores) - fitting.validation.part.y) ** 2))),
        sample=thinned,
        rows=rows,
        n_test=len(sample.test),
        span=np.array([sample.train.min(axis=0), sample.train.max(axis=0)]),
        hashes=row_hashes(sample.train),
        fingerprint=fingerprint(sample),
    )
    progress(1)
    return training


def fingerprint(sample: Sample) -> Floats:
    """A few means that tell these tables from others, and the training rows from the same in another order."""
    ramp = np.linspace(0, 1, len(sample.y)) / len(sample.y)
    return np.r_[len(sample.y), ramp @ sample.train, ramp @ sample.y, sample.test.mean(axis=0)]
