"""The file given to `edr fit --labels`. It is read before the fit, so that a faulty one costs no time."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from edrcore.choices import file_name
from edrcore.cli.output import print_notes
from edrcore.errors import InputError
from edrcore.model.adaptation import MIN_LABELS
from edrcore.tables.labels import read_sheet
from edrcore.tables.names import counted, quote
from edrcore.tables.note import Note
from edrcore.tables.problem import Problem
from edrcore.tables.reading.table import read_table_with_notes


def read_labels_file(path: Path, test: Path, problem: Problem) -> tuple[pd.Series, tuple[Note, ...]]:
    """The labels by test row position, and a warning for each that could not be used."""
    name, notes = file_name(path), []
    if path.expanduser().resolve() == test.expanduser().resolve():  # its rows need no id or number to be matched
        labels = problem.test_labels()
    else:
        try:
            table, reading = read_table_with_notes(path)
            sheet = read_sheet(table, problem)
        except InputError as error:
            raise InputError(_about(name, str(error))) from None
        doubts = [note for note in (*reading, *sheet.notes) if note.warning]
        labels, notes = sheet.labels, [replace(note, text=_about(name, note.text)) for note in doubts]
    if len(labels) < MIN_LABELS:
        print_notes(notes)
        raise InputError(
            f"{name} has {counted(len(labels), 'usable label')}. Fill in {quote(problem.target)} for at least "
            f"{MIN_LABELS} rows. Nothing was changed."
        )
    return labels, tuple(notes)


def _about(name: str, text: str) -> str:
    """The flags for reading describe the two tables, and a spreadsheet saves the labels in a dialect of its own."""
    instead = " Labels take no such option: save them as the only sheet of an .xlsx workbook instead."
    return f"{name}: {text}{instead * (' option' in text)}"
