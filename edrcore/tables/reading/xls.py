"""Excel's old format, .xls. Its rows are kept ragged, so that a stray far cell costs no memory."""

import io
from collections.abc import Iterator
from datetime import timedelta

import xlrd

from edrcore.tables.reading.sheet import CODE_FORMAT, Sheet, as_code


class XlsBook:
    def __init__(self, raw: bytes) -> None:
        self._book = xlrd.open_workbook(None, io.StringIO(), file_contents=raw, formatting_info=True, ragged_rows=True)
        self._formats = [self._book.format_map[style.format_key].format_str or "" for style in self._book.xf_list]
        self.is_visible = {page.name: not page.visibility for page in self._book.sheets()}

    def is_filled(self, title: str) -> bool:
        return any(value != "" for row in self.load(title).rows() for value in row)

    def load(self, title: str) -> Sheet:
        page = self._book.sheet_by_name(title)

        def rows() -> Iterator[list]:
            return (list(map(self._value, cells)) for cells in page.get_rows())

        return Sheet(title, rows, [(range(*edges[:2]), slice(*edges[2:])) for edges in page.merged_cells])

    def _value(self, cell: xlrd.sheet.Cell) -> object:
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        if cell.ctype not in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
            return cell.value
        pattern = self._formats[cell.xf_index]
        if cell.ctype == xlrd.XL_CELL_NUMBER:
            return as_code(cell.value, pattern) if CODE_FORMAT.fullmatch(pattern) else cell.value
        if "[h" in pattern.lower() or cell.value < 0:
            return timedelta(seconds=round(cell.value * 86_400, 3))
        moment = xlrd.xldate_as_datetime(cell.value, self._book.datemode)
        return moment.time() if cell.value < 1 else moment
