"""What the visitor has entered on the Data page. It becomes the current data only once it gives a problem."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, get_args

import streamlit as st

from edrcore.errors import InputError
from edrcore.tables.datasets.bundled import BUNDLED
from edrcore.tables.datasets.sources import ExampleSource, NamedTable, OneTable, Source, Split
from edrcore.tables.problem import Note
from edrcore.ui.data_page.choices import Choices
from edrcore.ui.runtime.kept import Kept, converter, uploaded_table
from edrcore.ui.runtime.links import travels
from edrcore.ui.runtime.state import current_source, page_link, visit
from edrcore.ui.shell import as_button, link_to

Origin = Literal["example", "bundled", "two files", "one file", "saved"]


@dataclass(frozen=True)
class ReadOptions:
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None
    sheet: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Reading:
    table: NamedTable | None
    notes: tuple[Note, ...] = ()
    error: str = ""


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    content: bytes = field(repr=False)
    file_id: str  # the uploader's
    options: ReadOptions = field(default_factory=ReadOptions)

    @cached_property
    def reading(self) -> Reading:
        try:
            table = uploaded_table(self.name, self.content, vars(self.options))
        except InputError as error:
            return Reading(None, error=str(error))
        return Reading(table, table.notes)


UPLOADS: Kept[dict[str, Upload]] = Kept("uploads", dict[str, Upload], dict)
CHOICES: Kept[dict[str, Choices]] = Kept("choices of columns", dict[str, Choices], dict)

# Choices name a way to split by its class.
_WAYS = {way.__name__: way for way in get_args(Split)}
converter.register_unstructure_hook_func(lambda kind: kind == type[Split], lambda way: way.__name__)
converter.register_structure_hook_func(lambda kind: kind == type[Split], lambda name, _: _WAYS[name])
converter.register_structure_hook_func(
    lambda kind: kind == dict[type[Split], Any],
    lambda splits, _: {_WAYS[name]: converter.structure(split, _WAYS[name]) for name, split in splits.items()},
)


@dataclass
class Draft:
    origin: Origin = "example"
    example: ExampleSource = field(default_factory=ExampleSource)
    bundled: str = next(iter(BUNDLED))
    seen: Source | None = None  # the current data when the page last ran
    is_looking: bool = False  # a tab was opened, and nothing has been chosen in it
    on_offer: Source | None = None  # what that tab showed when it opened

    @property
    def uploads(self) -> dict[str, Upload]:
        return UPLOADS.get()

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

    def remove_file(self, slot: str) -> None:
        self.uploads.pop(slot, None)

    def swap_files(self) -> None:
        self.uploads["train"], self.uploads["test"] = self.uploads["test"], self.uploads["train"]

    def follow(self, source: Source) -> None:
        """Show the data that a link, a lesson or the Back button chose."""
        if isinstance(source, ExampleSource):
            self.origin, self.example = "example", source
        elif isinstance(source, OneTable) and not source.private:
            self.origin, self.bundled = "bundled", source.table.key
            if travels(source):
                choices = self.choices_for(source.table)
                choices.chosen, choices.used, choices.way = source.roles, {}, type(source.split)
                choices.splits[choices.way] = source.split
        else:
            self.origin = "one file" if isinstance(source, OneTable) else "two files"
        self.seen, self.is_looking = source, False


def draft() -> Draft:
    entered = st.session_state.setdefault("draft", Draft())
    has_half = entered.seen is None and len(entered.uploads.keys() & {"train", "test"}) == 1  # from before a reload
    if entered.seen != current_source():
        entered.follow(current_source())
    if (visit().page == "data" and page_link().pop("upload", "")) or (has_half and travels(current_source())):
        entered.origin = "two files"
    return entered


def upload_button() -> None:
    if not current_source().private:
        with as_button("upload"):
            link_to("data", "Upload your two files", ":material/upload:", upload="two")
