"""A real spreadsheet opens a sheet, has labels typed into it, and saves it."""

import shutil
import subprocess

import pandas as pd
import pytest

from edrcore import Roles, prepare, read_table
from edrcore.present.export.sheet import label_sheet
from edrcore.present.export.spreadsheet import safe_csv
from edrcore.tables.labels import read_sheet

pytestmark = pytest.mark.skipif(shutil.which("soffice") is None, reason="no LibreOffice: install libreoffice-calc")

IDS = ["007", "+460", "=1+1", "12345678901234567890", "12345678901234567891", "7", "Zoë", "0042"]
NAMES = ["Ann; Lee", 'Bo "B"', "=2+2", "two\nlines", "Åsa", "a,b", "@home", "1/2"]
# Each file's filter and its options. For CSV they are the separator, the quote and the encoding.
FORMATS = {
    "commas.csv": ("Text - txt - csv (StarCalc)", "44,34,76"),
    "semicolons.csv": ("Text - txt - csv (StarCalc)", "59,34,1"),
    "sheet.xlsx": ("Calc MS Excel 2007 XML", ""),
    "sheet.xls": ("MS Excel 97", ""),
}
# `FormulaLocal` takes text as if it were typed. Numbers are shown in German, and so saved with decimal commas.
MACRO = """<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1"
script:language="StarBasic">
Function Setting(key, value)
    Dim pair As New com.sun.star.beans.PropertyValue
    pair.Name = key : pair.Value = value : Setting = pair
End Function
Sub Save(book, url, kind, options)
    book.storeToURL(url, Array(Setting("FilterName", kind), Setting("FilterOptions", options)))
End Sub
Sub Main
    Dim german As New com.sun.star.lang.Locale
    german.Language = "de" : german.Country = "DE"
    how = Array(Setting("FilterName", "Text - txt - csv (StarCalc)"), Setting("FilterOptions", "44,34,76"))
    book = StarDesktop.loadComponentFromURL("{sheet}", "_blank", 0, how)
    cells = book.Sheets(0)
    {typing}
    {first_save}
    cells.NumberFormat = book.NumberFormats.getStandardIndex(german)
    {other_saves}
    book.close(True)
End Sub
</script:module>"""


def soffice(profile, *arguments):
    command = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless", *arguments]
    subprocess.run(command, check=True, timeout=300, capture_output=True)


def test_libreoffice_opens_a_sheet_and_saves_it_filled_in(tmp_path):
    train = pd.DataFrame({"size": [1.25, 2.5, 3.125] * 4, "price": [n + 0.5 for n in range(12)]})
    test = pd.DataFrame({"id": IDS, "name": NAMES, "seen": "2024-03-05", "size": [1.25, 2.5, 3.125, None] * 2})
    problem = prepare(train, test, Roles("price", id_column="id"))
    labels = {5: 33.61, 0: 1.125, 3: -2.0, 7: 1500.0, 4: 0.001, 2: 7.5, 6: 12.0, 1: 8.25}
    sheet, profile = label_sheet(problem, list(labels)), tmp_path / "profile"
    (tmp_path / "to_label.csv").write_bytes(safe_csv(sheet))

    typing = [
        f'cells.getCellByPosition({sheet.shape[1] - 1}, {line}).FormulaLocal = "{value}"'
        for line, value in enumerate(labels.values(), 1)
    ]
    saves = [f'Save(book, "{(tmp_path / name).as_uri()}", "{kind}", "{how}")' for name, (kind, how) in FORMATS.items()]
    soffice(profile, "--terminate_after_init")
    (profile / "user/basic/Standard/Module1.xba").write_text(
        MACRO.format(
            sheet=(tmp_path / "to_label.csv").as_uri(),
            typing="\n".join(typing),
            first_save=saves[0],
            other_saves="\n".join(saves[1:]),
        )
    )
    soffice(profile, "macro:///Standard.Module1.Main")

    assert b";33,61" in (tmp_path / "semicolons.csv").read_bytes()
    for name in FORMATS:
        saved = read_table(tmp_path / name)
        found = read_sheet(saved, problem)
        assert (found.labels.to_dict(), found.notes) == (labels, ()), name
        assert "'=2+2" in saved["name"].tolist(), name  # it never ran as a formula
