"""What a learner is, and what it is given."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Protocol, TypeVar

import numpy as np

from edrcore.arrays import Floats, Ints, sample_rows, stream
from edrcore.methods.sample import Sample
from edrcore.methods.solver.ridge import Validated, Validation
from edrcore.methods.solver.search import MAX_SEARCH_ROWS

Shared = TypeVar("Shared")


class Predictor(Protocol):
    def predict(self, rows: Floats) -> Floats:
        """From encoded rows (n, D) to the coded target (n, C): a standardised number, or class probabilities."""


@dataclass(frozen=True, eq=False)
class Weighting:
    """How the training rows are made to resemble the test rows."""

    weights: Floats  # (n,), with mean 1
    projection: Floats | None = None  # (D, K), on which the weights were estimated
    ratio: Callable[[Floats], Floats] | None = None  # from other encoded rows to their weights, up to a factor
    penalty: float | None = None  # that the search chose for the model on the projection
    guides: tuple[Floats, ...] = ()  # directions (D,) along which y may curve

    def flat(self) -> "Weighting":
        return replace(self, weights=np.ones(len(self.weights)), ratio=None)


class Fitting:
    """A sample and a seed, with the steps that several learners share. Each is worked out once, on first use."""

    def __init__(self, sample: Sample, seed: int) -> None:
        self.sample, self.seed = sample, seed
        self._steps: dict[Hashable, Any] = {}

    def rng(self, purpose: str) -> np.random.Generator:
        return stream(self.seed, purpose)

    def shared(self, key: Hashable, compute: Callable[[], Shared]) -> Shared:
        if key not in self._steps:
            self._steps[key] = compute()
        return self._steps[key]

    @property
    def thinned(self) -> tuple[Ints, Sample]:
        """The training rows that the search and the evaluation use, which are all but in a large table."""

        def thin() -> tuple[Ints, Sample]:
            rng = self.rng("thinning")
            rows = sample_rows(len(self.sample.y), MAX_SEARCH_ROWS, rng)
            return rows, self.sample.take(rows).thinned(MAX_SEARCH_ROWS, rng)

        return self.shared("thinned", thin)

    @property
    def validation(self) -> Validation:
        return self.shared("validation", lambda: Validation(self.sample, self.rng("validation")))

    @property
    def ridge(self) -> Validated:
        """The unweighted linear model."""
        return self.shared("ridge", lambda: self.validation.fit(np.ones(len(self.sample.y))))


class Learner(Protocol):
    # What it takes from the test rows even when the weights are flat, such as "imputation"; empty if nothing.
    besides_weights: ClassVar[str]

    def __hash__(self) -> int: ...

    def fit(self, fitting: Fitting, weighting: Weighting | None) -> Predictor:
        """Without a weighting, the best fit that does not look at the test rows."""
