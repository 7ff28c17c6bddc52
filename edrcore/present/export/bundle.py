"""Every file of a result. The app zips them, and `edr fit` writes them in a folder."""

from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from edrcore.present.export import tables
from edrcore.present.export.contents import (
    COEFFICIENTS,
    IMPORTANCES,
    LABELS,
    PREDICTIONS,
    SUMMARY,
    TO_LABEL,
    Contents,
    file_of,
)
from edrcore.present.export.report import report_html
from edrcore.present.export.script import reproduction
from edrcore.present.export.sheet import labels_table, next_sheet
from edrcore.present.export.spreadsheet import safe_csv
from edrcore.present.export.summary import summary_json, summary_table
from edrcore.present.export.workbook import quick_sheets, result_sheets, workbook
from edrcore.results import Results
from edrcore.tables.note import Note


def label_files(results: Results) -> dict[str, bytes]:
    """The sheet to label next and, if there are any, the labels that were used."""
    used = {} if results.labels is None else {LABELS: labels_table(results.problem, results.labels)}
    return {name: safe_csv(frame) for name, frame in ({TO_LABEL: next_sheet(results)} | used).items()}


def result_files(
    results: Results,
    *,
    full_workbook: bool = False,
    notes: tuple[Note, ...] = (),
    renamed: dict[str, str] | None = None,
    folder: Path | None = None,
) -> dict[str, bytes]:
    """`notes` join the results' own. `renamed` has the name of each file of labels, by its usual one."""
    sheets = label_files(results)
    names = renamed or {name: name for name in sheets}
    contents = Contents(results, notes, names[TO_LABEL], names.get(LABELS))
    frames = {file_of(name): results.predictions_of(name) for name in results.models} | {
        "weights.csv": tables.weights_table(results),
        "loadings.csv": tables.loadings_table(results),
        "segments.csv": tables.segments_table(results),
        COEFFICIENTS if tables.is_linear(results) else IMPORTANCES: contents.columns,
    }
    files = {name: safe_csv(frame) for name, frame in frames.items()}
    files = {PREDICTIONS: files.get(file_of(results.report.advised)) or safe_csv(results.predictions)} | files
    files |= {names[usual]: content for usual, content in sheets.items()}
    book = result_sheets(results) if full_workbook else quick_sheets(result_sheets(results))
    files["results.xlsx"] = workbook(book | {"Summary": summary_table(contents)})
    files["report.html"] = report_html(contents).encode()
    files |= reproduction(contents, folder, beside=files)
    return files | {SUMMARY: summary_json(contents, files)}


def readable_files(results: Results) -> dict[str, bytes]:
    """What a saved analysis offers someone who has no edrcore."""
    return {"report.html": report_html(Contents(results)).encode(), PREDICTIONS: safe_csv(results.predictions)}


def results_workbook(results: Results) -> bytes:
    """results.xlsx alone, with every row."""
    return workbook(result_sheets(results) | {"Summary": summary_table(Contents(results))})


def zipped(files: dict[str, bytes]) -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
