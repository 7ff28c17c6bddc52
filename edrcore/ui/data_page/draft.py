"""What the visitor has entered on the Data page. It becomes the current data only once it gives a problem."""

from dataclasses import dataclass, field
from typing import Literal

import streamlit as st

from edrcore.tables.datasets.bundled import BUNDLED
from edrcore.tables.datasets.sources import ExampleSource, NamedTable, OneTable, Source
from edrcore.ui.data_page.choices import Choices
from edrcore.ui.runtime.kept import Kept
from edrcore.ui.runtime.links import travels
from edrcore.ui.runtime.state import current_source, page_link
from edrcore.ui.uploads import Upload

Origin = Literal["example", "bundled", "two files", "one file", "saved"]

UPLOADS: Kept[dict[str, Upload]] = Kept("uploads", dict[str, Upload], dict)  # "train", "test" and "table"
CHOICES: Kept[dict[str, Choices]] = Kept("choices of columns", dict[str, Choices], dict)


@dataclass
class Draft:
    origin: Origin = "example"
    example: ExampleSource = field(default_factory=ExampleSource)
    bundled: str = next(iter(BUNDLED))
    seen: Source | None = None  # the current data when the page last ran
    is_looking: bool = False  # a tab was opened, and nothing has been chosen in it
    on_offer: Source | None = None  # what that tab showed when it opened

    def open_tab(self, origin: Origin) -> None:
        self.origin, self.is_looking, self.on_offer = origin, True, None

    def stop_looking(self) -> None:
        self.is_looking = False

    def is_only_offered(self, source: Source) -> bool:
        """Whether the open tab's data waits to be chosen, by its button or by a change to any of its controls."""
        self.on_offer = self.on_offer or source
        self.is_looking = self.is_looking and source == self.on_offer != current_source()
        return self.is_looking

    def choices_for(self, table: NamedTable) -> Choices:
        return CHOICES.get().setdefault(self.origin if table.private else table.key, Choices())

    def follow(self, source: Source) -> None:
        """Show the data that a link, a lesson or the Back button chose."""
        if isinstance(source, ExampleSource):
            self.origin, self.example = "example", source
        elif isinstance(source, OneTable) and not source.private:
            self.origin, self.bundled = "bundled", source.table.key
            if travels(source):
                self.choices_for(source.table).adopt(source)
        else:
            self.origin = "one file" if isinstance(source, OneTable) else "two files"
        self.seen, self.is_looking = source, False


def draft() -> Draft:
    entered = st.session_state.setdefault("draft", Draft())
    has_half = entered.seen is None and len(UPLOADS.get().keys() & {"train", "test"}) == 1  # from before a reload
    if entered.seen != current_source():
        entered.follow(current_source())
    if page_link().pop("upload", "") or (has_half and travels(current_source())):
        entered.origin = "two files"
    return entered
