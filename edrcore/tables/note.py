"""What the user is told about their data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """Something done to the user's data, or a doubt about it. `text` is plain text and may quote the user's own."""

    text: str
    warning: bool = False
    gap_code: float | None = None  # the number that this warning suspects of standing for a missing value
