"""summary.json: the settings, the verdict and the figures, for programs to read."""

import json
import math
import platform
from dataclasses import asdict
from importlib.metadata import version

from edrcore import __version__
from edrcore.analysis import Analysis
from edrcore.diagnostics.report import Report

FORMAT = 1  # keys may be added within a format, but never renamed or removed
LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "autograd", "pymanopt")


def versions() -> dict[str, str]:
    return {"edrcore": __version__, "python": platform.python_version()} | {name: version(name) for name in LIBRARIES}


def summary_json(analysis: Analysis, report: Report, title: str) -> str:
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
    }
    return json.dumps(summary, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
