"""Every file of a result. The app zips them, and `edr fit` writes them in a folder."""

from dataclasses import replace
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from edrcore.analysis import Analysis
from edrcore.data.datasets.sources import Source, reading_notes
from edrcore.diagnostics.report import Report
from edrcore.export import tables
from edrcore.export.report import report_html
from edrcore.export.script import reproduction
from edrcore.export.spreadsheet import safe_csv
from edrcore.export.summary import summary_json


def result_files(analysis: Analysis, report: Report, source: Source) -> dict[str, bytes]:
    notes = (*reading_notes(source), *analysis.problem.notes)
    analysis = replace(analysis, problem=replace(analysis.problem, notes=notes))
    script, built_in = reproduction(analysis, source)
    frames = {
        "predictions.csv": tables.predictions_table(analysis),
        "unweighted_predictions.csv": tables.unweighted_predictions_table(analysis),
        "weights.csv": tables.weights_table(analysis),
        "loadings.csv": tables.loadings_table(analysis),
        "coefficients.csv": tables.coefficients_table(analysis),
    }
    texts = {
        "summary.json": summary_json(analysis, report, source.title),
        "report.html": report_html(analysis, report, source.title),
        "reproduce.py": script,
    }
    return {name: safe_csv(frame) for name, frame in (frames | built_in).items()} | {
        name: text.encode() for name, text in texts.items()
    }


def zipped(files: dict[str, bytes]) -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
