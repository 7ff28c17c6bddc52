"""The one error that bad input raises, and the one warning."""


class InputError(ValueError):
    """Input that cannot be used. The message is one line of plain text with the cause and the remedy."""


class NoShiftWarning(UserWarning):
    """`fit` was given no test rows, so it assumed that there is no shift."""
