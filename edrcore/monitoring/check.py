"""A later batch's predictions, the error to expect, and one word on its state."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from edrcore.arrays import sample_rows
from edrcore.assess.advice import advise
from edrcore.assess.assessment import Assessment, assess
from edrcore.assess.estimates import Evaluation, Interval
from edrcore.assess.known_labels import KnownLabels
from edrcore.assess.metrics import Metric, in_sentence
from edrcore.assess.ranges import with_change
from edrcore.assess.reasons import unsupported
from edrcore.assess.rounding import about, span
from edrcore.assess.wording import assumption
from edrcore.methods.variants import ADAPTED
from edrcore.model.adaptation import MIN_LABELS, Adaptation, LabelledRows
from edrcore.model.stuck import tells_time
from edrcore.model.two_samples import clearest_difference
from edrcore.monitoring.batches import Batch
from edrcore.monitoring.breaks import broken_columns
from edrcore.progress import Progress
from edrcore.results import Results, for_test_file
from edrcore.tables.dataset import Dataset
from edrcore.tables.names import counted, quote
from edrcore.tables.note import Note

MATTERS = 0.1  # a rise in the error, or in the share of rows that are extrapolated
RECENT_LABELS = 300  # that correct the model. Older ones describe a rule that may have changed again
_MEND = "Mend the file and check it again. Until then, do not use these predictions."
_LABEL = "Label about 30 of its rows at random, or fit again with it as the test file."
_CORRECT = "These labels correct the batches that follow. To correct this one, fit again with it and its labels."


@dataclass(frozen=True, eq=False)
class Check:
    name: str  # of the file or the period
    word: Literal["fine", "drifted", "broken"]
    reasons: tuple[str, ...]
    broken: tuple[str, ...]  # the columns
    model: str  # whose predictions these are
    metric: Metric
    expected_loss: Interval | None  # before any of this batch's labels were seen; None if it is broken
    real_loss: Interval | None  # going by them
    n_labels: int
    predictions: pd.DataFrame  # as in predictions.csv
    positions: np.ndarray  # of its rows in their file
    notes: tuple[Note, ...]

    def __str__(self) -> str:
        return "\n".join([f"{self.name}: {self.word}", *(f"- {reason}" for reason in self.reasons)])


def check_batches(results: Results, batches: Sequence[Batch], progress: Progress) -> list[Check]:
    first, model = results.report.assessment, results.core
    adaptation, earlier, checks = first.adaptation, first.errors.measured, []
    name, base = results.report.use, results.report.use if adaptation is None else adaptation.base
    for at, batch in enumerate(batches):
        problem = batch.problem
        later = assess(model, Dataset(problem.X_test, problem.y_test, weights=problem.test_weight))
        later = replace(later, same_rule=first.same_rule, flag=first.flag)
        checks.append(_check(results, batch, later, name, adaptation, earlier))
        # A broken batch's features are not its rows' real ones, so its labels would teach the model nothing true.
        if checks[-1].n_labels and not checks[-1].broken and at + 1 < len(batches):
            adaptation, name = Adaptation(model, base, _with_labels_of(later, adaptation)), ADAPTED
            earlier = KnownLabels.of(model, Dataset(problem.X_test), later.rows, later.weights, adaptation).measured
        progress((at + 1) / len(batches))
    return checks


def _check(
    results: Results,
    batch: Batch,
    later: Assessment,
    name: str,
    adaptation: Adaptation | None,
    earlier: Evaluation | None,
) -> Check:
    """`earlier` holds the labels of earlier rows, each scored by a model that had not seen it."""
    first, metric = results.report.assessment, results.report.metric
    broken, moved = broken_columns(first, later, batch.faults), _moved_column(first, later)
    if moved is not None and name != ADAPTED:  # weights that suited the first rows may not suit these
        name = advise(later, metric).without_labels.variant

    errors = replace(later.errors, stand_in=name if adaptation is None else adaptation.base)
    measured = earlier and earlier.leaving(len(later.rows) + 30)
    change = first.change if earlier else 0
    steady = replace(errors, measured=measured, unlabelled_noise=later.noise, change=change).loss(name, metric)
    expected, real = with_change(steady, metric, later.change), None
    if (judged := errors.judge(metric)) is not None:
        if name == ADAPTED and adaptation is not None:
            errors = errors.including({}, {ADAPTED: adaptation.fit.predicted(later.rows[later.labels.positions])})
        real = errors.loss(name, metric)

    then, now = (each.errors.estimate.error(errors.stand_in, metric) for each in (first, later))
    beyond = later.shift.n_unsupported / later.shift.n_test - first.shift.n_unsupported / first.shift.n_test
    is_harder = moved is not None and (now > (1 + MATTERS) * then or beyond > MATTERS)
    has_risen = real is not None and real.estimate > (1 + MATTERS) * steady.estimate and _is_above(real, steady)

    what = in_sentence(metric)
    to_expect = f"expect the {what} to be about {span(expected.shown(metric))}, with the {name} model"
    reasons = [*broken.values(), _MEND] if broken else [f"{assumption(later)}, {to_expect}."]
    if real is not None and judged is not None:
        found = f"{span(real.shown(metric))}{', so it has risen' * has_risen}"
        reasons.append(f"Going by {counted(len(judged.y), 'label')}, the {what} is {found}.")
    differs = f"The rows differ from the first test rows, most clearly in {quote(moved)}"
    if is_harder and not broken:
        before = results.report.losses.get(results.report.use, steady)
        reasons.append(f"{differs}. The first rows' {what} was about {about(before.shown(metric))}.")
        reasons += [*unsupported(later.shift) * (beyond > MATTERS), _CORRECT if has_risen else _LABEL]
    elif not broken:
        reasons.append(f"{differs}, but are as safe to predict." if moved else "The rows are like the first test rows.")
        reasons += [_CORRECT] * has_risen
    rows = (later.but(adaptation=adaptation) if name == ADAPTED else later).table(name)
    return Check(
        batch.name,
        "broken" if broken else "drifted" if is_harder or has_risen else "fine",
        tuple(reasons),
        tuple(broken),
        name,
        metric,
        None if broken else expected,
        real,
        errors.n_labels if errors.n_labels >= MIN_LABELS else 0,
        for_test_file(rows, batch.problem),
        batch.problem.X_test.index.to_numpy(),
        batch.notes,
    )


def _moved_column(first: Assessment, later: Assessment) -> str | None:
    """The column that differs most clearly, if any does. The calendar always moves, so it comes last."""
    sources, rng = first.model.schema.encoder.sources, first.model.rng("check")
    old, new = (each.rows[sample_rows(len(each.rows), 4000, rng)] for each in (first, later))
    is_time = np.array([tells_time(first.model.table[name]) for name in sources])
    for kept in (~is_time, is_time):
        if (at := clearest_difference(old * kept, new * kept, min_distance=0.1, significance=0.01)) is not None:
            return sources[at]
    return None


def _is_above(real: Interval, expected: Interval) -> bool:
    margin = np.hypot(real.estimate - real.low, expected.high - expected.estimate)
    return bool(real.estimate - expected.estimate > margin)


def _with_labels_of(later: Assessment, adaptation: Adaptation | None) -> LabelledRows:
    known = later.labels
    assert known.measured is not None
    order = later.model.rng("late labels").permutation(len(known.positions))
    parts = [later.rows[known.positions][order], known.measured.y[order], np.full(len(order), None)]
    if adaptation is not None:
        parts = [np.concatenate(each) for each in zip(vars(adaptation.labelled).values(), parts, strict=True)]
    return LabelledRows(*(each[-RECENT_LABELS:] for each in parts))
