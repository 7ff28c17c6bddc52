"""The settings, the verdict and the figures: as summary.json for programs, and as a table for the workbook."""

import json
import math
import platform
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from edrcore import __version__
from edrcore.analysis import Score
from edrcore.answer import Answer
from edrcore.assess.report import Report
from edrcore.assess.verdict import Verdict
from edrcore.assess.wording import ASSUMING, BLIND_SPOT
from edrcore.evaluation.estimates import Interval
from edrcore.evaluation.metrics import LABELS, in_sentence
from edrcore.labels.findings import ADAPTED
from edrcore.methods.learners.recipe import REWEIGHTED, UNWEIGHTED
from edrcore.present.export.contents import Contents
from edrcore.present.export.statements import PURPOSE_OF_WEIGHTS, real_score, row_columns
from edrcore.present.export.tables import PREDICTION_FILES

FORMAT = 1  # keys may be added within a format, but never renamed or removed
LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "autograd", "pymanopt")
_FIRST_FILES = {"summary.json", "report.html", "reproduce.py"} | {
    f"{name}.csv" for name in ("predictions", "unweighted_predictions", "weights", "loadings", "coefficients")
}


@cache
def versions() -> dict[str, str]:
    return {"edrcore": __version__, "python": platform.python_version()} | {name: version(name) for name in LIBRARIES}


def checksum(content: bytes) -> str:
    return sha256(content).hexdigest()


def foreign_files(folder: Path, names: Iterable[str]) -> list[str]:
    """Which of these files are in the folder, but are not as its summary.json says that edrcore wrote them."""
    present = [name for name in names if (folder / name).is_file()]
    try:
        summary = json.loads((folder / "summary.json").read_bytes())
        if "edrcore" not in summary["versions"]:
            return present
        if "sha256" not in summary:  # release 0.1.0 recorded no checksums
            return [name for name in present if name not in _FIRST_FILES]
        others = (name for name in present if name != "summary.json")
        return [name for name in others if summary["sha256"].get(name) != checksum((folder / name).read_bytes())]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):  # no summary, or some other program's
        return present


def summary_json(contents: Contents, files: Mapping[str, bytes]) -> str:
    """`files` are the other result files. Their checksums let a later run tell them from the user's own."""
    analysis, report = contents.answer.analysis, contents.answer.report
    problem = analysis.problem
    summary = {
        "format": FORMAT,
        "verdict": report.verdict.value,
        "headline": report.headline,
        "objection": report.objection or None,
        "reasons": report.reasons,
        "next_step": report.next_step,
        "use": report.use,
        "file_to_use": PREDICTION_FILES[report.use],
        "file_to_label": contents.to_label,
        "data": {
            "source": contents.title,
            "target": problem.target,
            "task": problem.task,
            "features": list(problem.X.columns),
            "training_rows": len(problem.X),
            "training_rows_without_target": problem.n_dropped,
            "test_rows": len(problem.X_test),
        },
        "settings": asdict(analysis.settings),
        "seed": analysis.settings.random_state,
        "figures": _figures(contents.answer),
        "labels": None if report.labels is None else {"file": contents.labels, **asdict(report.labels)},
        "scored_on_test_labels": _scores(analysis.scores),
        "notes": [asdict(note) for note in contents.notes],
        "versions": versions(),
        "sha256": {name: checksum(content) for name, content in files.items()},
    }
    return json.dumps(_undefined_as_null(summary), indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def _figures(answer: Answer) -> dict[str, object]:
    report, estimator = answer.report, answer.analysis.estimator
    if report.labels is None:
        assumption = f"{ASSUMING}, these estimates hold for the test rows. No test label has checked them."
    else:
        assumption = (
            f"test_loss, unweighted_loss and difference are measured on {report.labels.n_labels:,} labelled test rows. "
            f"{ASSUMING}, the other estimates hold too."
        )
    if report.verdict is Verdict.UNRELIABLE:
        assumption += " These data cannot say which model is better, so do not compare the estimates."
    # Labels can settle the verdict, but the split of the gain and the user's own model are estimated without them.
    is_sound, own = report.evidence.evaluation.can_rank, report.own_loss
    return {
        "metric": report.metric,
        "assumption": assumption,
        "can_rank": report.verdict is not Verdict.UNRELIABLE,
        "test_loss_is_for": REWEIGHTED if report.labels is None else ADAPTED,
        "test_loss": asdict(report.test_loss),
        "unweighted_loss": asdict(report.unweighted_loss),
        "difference": asdict(report.difference),
        "own_loss": None if own is None else asdict(own) | ({} if is_sound else {"estimate": None}),
        "roc_auc": _roc_auc(report.test_loss) if report.metric == "auc" else None,
        "unweighted_roc_auc": _roc_auc(report.unweighted_loss) if report.metric == "auc" else None,
        "gain_from_weights": report.gain_from_weights if is_sound else None,
        "gain_from_imputation": report.gain_from_imputation if is_sound else None,
        "shift_p_value": report.shift.p_value,
        "columns_moved": [column.name for column in report.shift.moved],
        "test_rows_out_of_support": report.shift.n_unsupported,
        "lam": estimator.lam_,
        "ess": estimator.ess_,
        "ess_all_features": report.variance.ess_all_features,
        "projection_bias": report.bias.estimate,
    }


def _roc_auc(loss: Interval) -> dict[str, float]:
    return asdict(Interval(1 - loss.estimate, 1 - loss.high, 1 - loss.low))


def _scores(scores: Iterable[Score]) -> list[dict[str, Any]]:
    """The entry "auc" holds 1 − AUC, and "roc_auc" the AUC itself. Both are undefined if the labels hold one class."""
    entries = [asdict(score) for score in scores if not math.isnan(score.final)]
    return entries + [
        entry | {"metric": "roc_auc"} | {model: 1 - entry[model] for model in ("final", "projected", "unweighted")}
        for entry in entries
        if entry["metric"] == "auc"
    ]


def _undefined_as_null(value: object) -> object:
    if isinstance(value, dict):
        return {key: _undefined_as_null(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_undefined_as_null(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def summary_table(contents: Contents) -> pd.DataFrame:
    answer = contents.answer
    analysis, report, problem = answer.analysis, answer.report, answer.analysis.problem
    rows: list[tuple[str, object]] = [
        ("Verdict", report.headline),
        *[("The test labels object", report.objection)] * bool(report.objection),
        *(("Reason", reason) for reason in report.reasons),
        ("Next step", report.next_step),
        ("Each row", row_columns(answer)),
        *[("What this cannot see", BLIND_SPOT)] * (report.labels is None),
        ("What the weights are for", PURPOSE_OF_WEIGHTS),
        *(("Warning", note.text) for note in contents.notes if note.warning),
        ("Data", contents.title),
        ("Target", problem.target),
        ("Training rows", len(problem.X)),
        ("Effective training rows", analysis.estimator.ess_),
        ("Test rows", len(problem.X_test)),
    ]
    for item, loss in _losses(report).items():
        rows += [(item, loss.estimate), (f"{item}, 90% low end", loss.low), (f"{item}, 90% high end", loss.high)]
    if score := real_score(answer):
        scored = f"{LABELS[score.metric]} on {score.n_rows:,} labelled test rows"
        rows += [(f"{scored}, {REWEIGHTED}", score.final), (f"{scored}, {UNWEIGHTED}", score.unweighted)]
    rows += [("Note", note.text) for note in contents.notes if not note.warning]
    rows += [(f"Setting: {name}", value) for name, value in asdict(analysis.settings).items()]
    return pd.DataFrame([*rows, ("Made with", f"edrcore {__version__}")], columns=["item", "value"], dtype=object)


def _losses(report: Report) -> dict[str, Interval]:
    """Each error, under a name that says what it rests on. Estimates that cannot rank the models are left out."""
    losses: dict[str, Interval] = {}
    what = in_sentence(report.metric)
    if (found := report.labels) is not None:
        measured = f"Measured on {found.n_labels:,} labelled test rows, the {what}"
        losses |= {f"{measured} before the correction": found.before, f"{measured} after it": found.after}
    if report.evidence.evaluation.can_rank:
        ours = {"the reweighted": report.test_loss, "the unweighted": report.unweighted_loss} if found is None else {}
        estimated = ours if report.own_loss is None else ours | {"your own": report.own_loss}
        losses |= {f"{ASSUMING}, {whose} model's {what}": loss for whose, loss in estimated.items()}
    return losses
