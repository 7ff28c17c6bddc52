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

import pandas as pd

from edrcore import __version__
from edrcore.analysis import Analysis
from edrcore.diagnostics.report import Report
from edrcore.diagnostics.wording import BLIND_SPOT
from edrcore.evaluation.metrics import LABELS

FORMAT = 1  # keys may be added within a format, but never renamed or removed
LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "autograd", "pymanopt")
PURPOSE_OF_WEIGHTS = (
    "The weights serve prediction. They match the training rows to the test rows along the projection alone, and do "
    "not balance every column, as a survey or an estimate of an effect needs."
)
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


def summary_json(analysis: Analysis, report: Report, title: str, files: Mapping[str, bytes]) -> str:
    """`files` are the other result files. Their checksums let a later run tell them from the user's own."""
    problem, estimator = analysis.problem, analysis.estimator
    summary = {
        "format": FORMAT,
        "verdict": report.verdict.value,
        "reasons": report.reasons,
        "next_step": report.next_step,
        "data": {
            "source": title,
            "target": problem.target,
            "task": problem.task,
            "features": list(problem.X.columns),
            "training_rows": len(problem.X),
            "training_rows_without_target": problem.n_dropped,
            "test_rows": len(problem.X_test),
        },
        "settings": asdict(analysis.settings),
        "seed": analysis.settings.random_state,
        "figures": {
            "metric": report.metric,
            "test_loss": asdict(report.test_loss),
            "unweighted_loss": asdict(report.unweighted_loss),
            "difference": asdict(report.difference),
            "shift_p_value": report.shift.p_value,
            "columns_moved": [column.name for column in report.shift.moved],
            "lam": estimator.lam_,
            "ess": estimator.ess_,
            "ess_all_features": report.variance.ess_all_features,
            "projection_bias": report.bias.estimate,
        },
        # AUC is undefined when the test labels hold one class.
        "scored_on_test_labels": [asdict(score) for score in analysis.scores if not math.isnan(score.final)],
        "notes": [asdict(note) for note in analysis.notes],
        "versions": versions(),
        "sha256": {name: checksum(content) for name, content in files.items()},
    }
    return json.dumps(summary, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def summary_table(analysis: Analysis, report: Report, title: str) -> pd.DataFrame:
    problem, metric = analysis.problem, LABELS[report.metric]
    rows: list[tuple[str, object]] = [
        ("Verdict", report.headline),
        *(("Reason", reason) for reason in report.reasons),
        ("Next step", report.next_step),
        ("What this cannot see", BLIND_SPOT),
        ("What the weights are for", PURPOSE_OF_WEIGHTS),
        ("Data", title),
        ("Target", problem.target),
        ("Training rows", len(problem.X)),
        ("Effective training rows", analysis.estimator.ess_),
        ("Test rows", len(problem.X_test)),
        (f"{metric} to expect", report.test_loss.estimate),
        (f"{metric} to expect, low end", report.test_loss.low),
        (f"{metric} to expect, high end", report.test_loss.high),
        (f"{metric} to expect, unweighted", report.unweighted_loss.estimate),
    ]
    for score in analysis.scores[:1]:
        scored = f"{LABELS[score.metric]} on {score.n_rows:,} labelled test rows"
        rows += [(scored, score.final), (f"{scored}, unweighted", score.unweighted)]
    rows += [("Warning" if note.warning else "Note", note.text) for note in analysis.notes]
    rows += [(f"Setting: {name}", value) for name, value in asdict(analysis.settings).items()]
    return pd.DataFrame([*rows, ("Made with", f"edrcore {__version__}")], columns=["item", "value"], dtype=object)
