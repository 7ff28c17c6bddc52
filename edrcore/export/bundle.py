"""Every file of a result. The app zips them, and `edr fit` writes them in a folder."""

from dataclasses import replace
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from edrcore.analysis import Analysis
from edrcore.answer import Answer
from edrcore.data.datasets.sources import Source, reading_notes
from edrcore.export import tables
from edrcore.export.report import report_html
from edrcore.export.script import reproduction
from edrcore.export.spreadsheet import safe_csv
from edrcore.export.summary import summary_json, summary_table
from edrcore.export.workbook import quick_sheets, result_sheets, workbook


def result_files(answer: Answer, source: Source, *, full_workbook: bool = False) -> dict[str, bytes]:
    analysis, report = _with_reading_notes(answer.analysis, source), answer.report
    frames = {
        **{tables.PREDICTION_FILES[name]: tables.predictions_table(answer, name) for name in answer.rows},
        "weights.csv": tables.weights_table(analysis),
        "loadings.csv": tables.loadings_table(analysis),
    }
    if analysis.settings.learner == "linear":
        frames["coefficients.csv"] = tables.coefficients_table(analysis)
    else:
        frames["importances.csv"] = tables.importances_table(answer)
    files = {name: safe_csv(frame) for name, frame in frames.items()}
    sheets = result_sheets(answer) if full_workbook else quick_sheets(result_sheets(answer))
    files["results.xlsx"] = workbook(sheets | {"Summary": summary_table(analysis, report, source.title)})
    files["report.html"] = report_html(analysis, report, source.title).encode()
    script, built_in = reproduction(analysis, source, beside=files)
    files["reproduce.py"] = script.encode()
    files |= {name: safe_csv(frame) for name, frame in built_in.items()}
    return files | {"summary.json": summary_json(analysis, report, source.title, files).encode()}


def results_workbook(answer: Answer, source: Source) -> bytes:
    """results.xlsx alone, with every row."""
    summary = summary_table(_with_reading_notes(answer.analysis, source), answer.report, source.title)
    return workbook(result_sheets(answer) | {"Summary": summary})


def _with_reading_notes(analysis: Analysis, source: Source) -> Analysis:
    notes = (*reading_notes(source), *analysis.problem.notes)
    return replace(analysis, problem=replace(analysis.problem, notes=notes))


def zipped(files: dict[str, bytes]) -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
