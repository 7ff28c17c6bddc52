"""The one error that bad input raises, and the warnings."""


class InputError(ValueError):
    """Input that cannot be used. The message is one line of plain text with the cause and the remedy."""


class NoShiftWarning(UserWarning):
    """`fit` was given no test rows, so it assumed that there is no shift."""


class NewPopulationWarning(UserWarning):
    """`predict` was given rows from another population than the test rows that the model was fitted for."""
