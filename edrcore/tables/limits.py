"""The largest and smallest tables accepted. Each check runs before the memory that it guards is asked for."""

import numpy as np
from numpy.typing import ArrayLike

from edrcore.errors import InputError

MAX_FILE_MB = 200
MAX_UNPACKED_MB = 1_000  # a workbook is compressed
MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_500  # as read, and again once categories are encoded
MAX_CELLS = 100_000_000  # rows times columns: 800 MB as floats
MAX_CLASSES = 50
MAX_TARGET = 1e100  # so that its squares can be summed
MIN_SPREAD = 1e-100  # of a target that varies, so that its squares are not zero
MIN_COLUMN_SPREAD = 1e-250  # a coefficient is divided by it
MAX_DISTANCE = 1e15  # of a test value from the training mean, in standard deviations; forests work in float32
MIN_TRAIN_ROWS = 10
MIN_TEST_ROWS = 5


def check_file_size(n_bytes: int) -> None:
    if n_bytes > MAX_FILE_MB * 2**20:
        raise InputError(f"The file holds more than the limit of {MAX_FILE_MB} MB. Use a sample of its rows.")


def check_workbook_size(n_unpacked_bytes: int) -> None:
    if n_unpacked_bytes > MAX_UNPACKED_MB * 2**20:
        raise InputError(f"The workbook unpacks to more than the limit of {MAX_UNPACKED_MB:,} MB. Save it as CSV.")


def check_shape(n_rows: int, n_columns: int, columns: str = "columns") -> None:
    """`columns` is what the message calls them."""
    if n_rows > MAX_ROWS:
        raise InputError(f"The table has more than the limit of {MAX_ROWS:,} rows. Use a sample of its rows.")
    if n_columns > MAX_COLUMNS:
        raise InputError(f"The table has {n_columns:,} {columns}, and the limit is {MAX_COLUMNS:,}. Use fewer columns.")
    if n_rows * n_columns > MAX_CELLS:
        raise InputError(
            f"The table has {n_rows:,} rows of {n_columns:,} {columns}, and the limit is {MAX_CELLS:,} cells. "
            "Use fewer rows or columns."
        )


def check_enough_rows(n_train: int, n_test: int) -> None:
    if n_train < MIN_TRAIN_ROWS:
        raise InputError(f"Too few training rows have a target: {n_train}. Give at least {MIN_TRAIN_ROWS}.")
    if n_test < MIN_TEST_ROWS:
        raise InputError(f"Too few test rows to measure a shift: {n_test}. Give at least {MIN_TEST_ROWS}.")


def check_target_scale(values: ArrayLike) -> None:
    """For the finite targets of a regression."""
    numbers = np.asarray(values, float)
    if np.abs(numbers).max(initial=0) >= MAX_TARGET:
        raise InputError("The target's numbers are too large to work with. Use larger units.")
    if numbers.size and 0 < np.ptp(numbers) < MIN_SPREAD:
        raise InputError("The target's numbers are too small to work with. Use smaller units.")
