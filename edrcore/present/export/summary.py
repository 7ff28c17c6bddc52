"""The settings, the verdict and the figures: as summary.json for programs, and as a table for the workbook."""

import json
import math
import platform
from collections.abc import Mapping
from dataclasses import asdict, fields, is_dataclass, replace
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from typing import Any

import pandas as pd

from edrcore import __version__
from edrcore.assess.change import Change
from edrcore.assess.estimates import Interval
from edrcore.assess.metrics import in_sentence
from edrcore.assess.report import Report
from edrcore.assess.wording import BLIND_SPOT, assumption, whose
from edrcore.methods.variants import OWN, REWEIGHTED, UNWEIGHTED
from edrcore.present.export.contents import PREDICTIONS, Contents
from edrcore.present.export.statements import PURPOSE_OF_WEIGHTS, row_columns
from edrcore.results import Results

FORMAT = 2  # keys may be added within a format, but never renamed or removed
LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "autograd", "pymanopt")


@cache
def versions() -> dict[str, str]:
    return {"edrcore": __version__, "python": platform.python_version()} | {name: version(name) for name in LIBRARIES}


def checksum(content: bytes) -> str:
    return sha256(content).hexdigest()


def signed_json(summary: Mapping[str, object], files: Mapping[str, bytes]) -> bytes:
    """With the other result files' checksums, which let a later run tell them from the user's own."""
    checksums = {name: checksum(content) for name, content in files.items()}
    summary = {**summary, "versions": versions(), "sha256": checksums}
    return (json.dumps(_plain(summary), indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()


def _plain(value: Any) -> object:
    """As JSON can hold it, with null for a number that is not defined."""
    if is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in fields(value)}
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def summary_json(contents: Contents, files: Mapping[str, bytes]) -> bytes:
    results = contents.results
    problem, report = results.problem, results.report
    summary = {
        "format": FORMAT,
        "verdict": report.verdict.value,
        "headline": report.headline,
        "objection": report.objection or None,
        "reasons": report.reasons,
        "next_step": report.next_step,
        "use": report.advised,
        "file_to_use": PREDICTIONS,
        "file_to_label": contents.to_label,
        "data": {
            "source": results.title,
            "target": problem.target,
            "task": problem.task,
            "features": list(problem.X.columns),
            "training_rows": len(problem.X),
            "training_rows_without_target": problem.n_dropped,
            "test_rows": len(problem.X_test),
        },
        "settings": results.settings,
        "seed": results.settings.random_state,
        "figures": _figures(results),
        "change": _change(report.change),
        "without_labels": _without_labels(report),
        "labels": None if report.labels is None else {"file": contents.labels, **asdict(report.labels)},
        "scored_on_test_labels": _scores(results),
        "notes": contents.notes,
    }
    return signed_json(summary, files)


def _figures(results: Results) -> dict[str, object]:
    report, estimator = results.report, results.estimator
    if report.n_labels:
        basis = f"The losses and their difference rest on {report.n_labels:,} labelled test rows."
    else:
        basis = (
            f"{assumption(report.assessment)}, these estimates hold for the test rows. No test label has checked them."
        )
    if not report.can_rank:
        basis += " These data cannot say which model is better, so do not compare the estimates."
    # Labels can settle the verdict, but the split of the gain is estimated without them.
    is_sound, is_auc = report.assessment.errors.estimate.can_rank, report.metric == "auc"
    own, decision = report.losses.get(OWN), results.decision
    return {
        "metric": report.metric,
        "assumption": basis,
        "can_rank": report.can_rank,
        "test_loss_is_for": report.advised,
        "test_loss": report.expected_loss,
        "losses": dict(report.losses),
        "unweighted_loss": report.losses[UNWEIGHTED],
        "difference": report.contrast[1],
        "own_loss": None if own is None else asdict(own) | ({} if report.can_rank else {"estimate": None}),
        "roc_auc": report.expected_loss.shown("auc") if is_auc else None,
        "unweighted_roc_auc": report.losses[UNWEIGHTED].shown("auc") if is_auc else None,
        "trivial_loss": report.trivial_loss,
        "mean": report.mean,
        "total": report.total,
        "training_mean": report.training_mean,
        "decision": decision and replace(decision, event=str(decision.event)),
        "gain_from_weights": report.gain_from_weights if is_sound else None,
        "gain_from_imputation": report.gain_from_imputation if is_sound else None,
        "shift_p_value": report.shift.p_value,
        "columns_moved": [column.name for column in report.shift.moved],
        "columns_stuck": [column.name for column in report.assessment.stuck],
        "test_rows_out_of_support": report.shift.n_unsupported,
        "test_rows_copied": report.assessment.labels.n_copies,
        "lam": estimator.lam_,
        "ess": estimator.ess_,
        "ess_all_features": report.variance.ess_all_features,
        "projection_bias": report.bias.estimate,
    }


def _change(change: Change) -> dict[str, object]:
    steps = {name: getattr(change, name) for name in ("metric", "model", "error", "mean", "where")}
    return {"summary": str(change), **steps, "columns": change.columns.to_dict("records")}


def _without_labels(report: Report) -> dict[str, object]:
    errors, verdict = report.assessment.errors.without_labels, report.verdict_without_labels
    losses = {name: errors.loss(name, report.metric) for name in (REWEIGHTED, UNWEIGHTED)}
    return {"verdict": verdict.value, "use": verdict.variant, "losses": losses}


def _scores(results: Results) -> list[dict[str, Any]]:
    if (scores := results.scores) is None:
        return []
    return [
        {
            "metric": name,
            "n_rows": results.report.assessment.errors.n_labels,
            "final": row.get(results.report.advised),
            **{str(model): score for model, score in row.items()},
        }
        for metric, row in scores.to_dict("index").items()
        for name in ((metric, "roc_auc") if metric == "auc" else (metric,))
    ]


def summary_table(contents: Contents) -> pd.DataFrame:
    results = contents.results
    report, problem = results.report, results.problem
    rows: list[tuple[str, object]] = [
        ("Verdict", report.headline),
        *[("Without labels", report.objection)] * bool(report.objection),
        *(("Reason", reason) for reason in report.reasons),
        ("Mean and total", report.totals),
        ("What changed", str(report.change)),
        ("Next step", report.next_step),
        ("Each row", row_columns(results)),
        *[("What this cannot see", BLIND_SPOT)] * (not report.n_labels),
        ("What the weights are for", PURPOSE_OF_WEIGHTS),
        *(("Warning", note.text) for note in contents.notes if note.warning),
        ("Data", results.title),
        ("Target", problem.target),
        ("Training rows", len(problem.X)),
        ("Effective training rows", results.estimator.ess_),
        ("Test rows", len(problem.X_test)),
    ]
    for item, loss in _losses(report).items():
        rows += [(item, loss.estimate), (f"{item}, 90% low end", loss.low), (f"{item}, 90% high end", loss.high)]
    rows += [("Note", note.text) for note in contents.notes if not note.warning]
    rows += [(f"Setting: {name}", value) for name, value in asdict(results.settings).items()]
    return pd.DataFrame([*rows, ("Made with", f"edrcore {__version__}")], columns=["item", "value"], dtype=object)


def _losses(report: Report) -> dict[str, Interval]:
    """Each error, under a name that says what it rests on. Estimates that cannot rank the models are left out."""
    basis = f"Going by {report.n_labels:,} labelled test rows" if report.n_labels else assumption(report.assessment)
    return {
        f"{basis}, {whose(name)} model's {in_sentence(report.metric)}": loss.shown(report.metric)
        for name, loss in report.losses.items()
        if report.can_rank
    }
