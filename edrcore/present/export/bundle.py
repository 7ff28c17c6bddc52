"""Every file of a result. The app zips them, and `edr fit` writes them in a folder."""

from collections.abc import Callable, Iterable
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from edrcore.answer import Answer
from edrcore.present.export import tables
from edrcore.present.export.contents import COEFFICIENTS, IMPORTANCES, LABELS, TO_LABEL, Contents
from edrcore.present.export.labelling import labels_table, next_sheet
from edrcore.present.export.report import report_html
from edrcore.present.export.script import reproduction
from edrcore.present.export.spreadsheet import safe_csv
from edrcore.present.export.statements import all_notes
from edrcore.present.export.summary import summary_json, summary_table
from edrcore.present.export.workbook import quick_sheets, result_sheets, workbook
from edrcore.tables.datasets.sources import Source
from edrcore.tables.problem import Note


def result_files(
    answer: Answer,
    source: Source,
    *,
    full_workbook: bool = False,
    notes: Iterable[Note] = (),
    free_name: Callable[[str, bytes], str] = lambda name, content: name,
) -> dict[str, bytes]:
    """`notes` join the answer's own. `free_name` may rename a file of labels, whose usual name is taken."""
    analysis = answer.analysis
    frames = {tables.PREDICTION_FILES[name]: tables.predictions_table(answer, name) for name in answer.rows}
    frames |= {"weights.csv": tables.weights_table(analysis), "loadings.csv": tables.loadings_table(analysis)}
    if tables.is_linear(answer):
        frames[COEFFICIENTS] = tables.coefficients_table(answer)
    else:
        frames[IMPORTANCES] = tables.importances_table(answer)
    files = {name: safe_csv(frame) for name, frame in frames.items()}

    sheet, labels = safe_csv(next_sheet(answer)), None
    files[to_label := free_name(TO_LABEL, sheet)] = sheet
    if answer.labels is not None:
        used = safe_csv(labels_table(analysis.problem, answer.labels))
        files[labels := free_name(LABELS, used)] = used

    contents = Contents(answer, source.title, all_notes(answer, source, notes), to_label, labels)
    sheets = result_sheets(answer) if full_workbook else quick_sheets(result_sheets(answer))
    files["results.xlsx"] = workbook(sheets | {"Summary": summary_table(contents)})
    files["report.html"] = report_html(contents).encode()
    script, built_in = reproduction(answer, source, labels, beside=files)
    files["reproduce.py"] = script.encode()
    files |= {name: safe_csv(frame) for name, frame in built_in.items()}
    return files | {"summary.json": summary_json(contents, files).encode()}


def results_workbook(answer: Answer, source: Source) -> bytes:
    """results.xlsx alone, with every row."""
    summary = summary_table(Contents(answer, source.title, all_notes(answer, source)))
    return workbook(result_sheets(answer) | {"Summary": summary})


def zipped(files: dict[str, bytes]) -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
