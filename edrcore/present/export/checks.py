"""The files of `edr check`."""

from collections.abc import Sequence

import pandas as pd

from edrcore.monitoring.check import Check
from edrcore.present.export.contents import PREDICTIONS, SUMMARY
from edrcore.present.export.spreadsheet import safe_csv
from edrcore.present.export.summary import signed_json
from edrcore.present.figures.history import history_figure, history_table

FORMAT = 1
WORDS = ("fine", "drifted", "broken")
_IN_SUMMARY = ("name", "word", "reasons", "broken", "model", "expected_loss", "real_loss")


def worst(checks: Sequence[Check]) -> str:
    return max((check.word for check in checks), key=WORDS.index)


def all_predictions(checks: Sequence[Check]) -> pd.DataFrame:
    """One file's rows keep their order, however it was cut. With several batches, a last column names each row's."""
    if len(checks) == 1:
        return checks[0].predictions
    parts = [
        check.predictions.assign(**{"batch (checked)" if "batch" in check.predictions else "batch": check.name})
        for check in checks
    ]
    positions = pd.Index([at for check in checks for at in check.positions])
    table = pd.concat(parts, ignore_index=True)
    return table.iloc[positions.argsort()] if positions.is_unique and len(positions) == len(table) else table


def check_files(checks: Sequence[Check]) -> dict[str, bytes]:
    files = {PREDICTIONS: safe_csv(all_predictions(checks)), "history.csv": safe_csv(history_table(checks))}
    files["history.html"] = history_figure(checks).to_html(div_id="history", config={"displayModeBar": False}).encode()
    batches = [{name: getattr(check, name) for name in _IN_SUMMARY} for check in checks]
    summary = {"kind": "check", "format": FORMAT, "word": worst(checks), "metric": checks[0].metric, "batches": batches}
    return files | {SUMMARY: signed_json(summary, files)}
