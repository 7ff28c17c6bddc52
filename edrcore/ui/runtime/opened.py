"""A saved analysis that the visitor has opened. Its model serves for as long as its data and settings are in use."""

from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO

from edrcore.analysis import Analysis, load
from edrcore.tables.datasets.sources import Source
from edrcore.ui.runtime.kept import Kept
from edrcore.ui.runtime.links import write_link
from edrcore.ui.runtime.state import current_data, current_settings, current_source, visit


@dataclass(frozen=True, eq=False)
class Opened:
    content: bytes = field(repr=False)
    source: Source  # its tables, as uploads

    @cached_property
    def analysis(self) -> Analysis:
        return load(BytesIO(self.content))


OPENED: Kept[Opened | None] = Kept("saved analysis", Opened | None, lambda: None)


def opened_analysis() -> Analysis | None:
    if (opened := OPENED.get()) is None or opened.source != (source := current_source()):
        return None
    if write_link(source, opened.analysis.settings.for_fit) != write_link(source, current_settings().for_fit):
        return None
    visit().drawn = current_data(), opened.analysis.problem
    return opened.analysis
