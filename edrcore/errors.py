"""The one error that bad input raises, and the warnings."""


class InputError(ValueError):
    """Input that cannot be used. It is a `ValueError`, whose one-line message gives the cause and the remedy.

    Examples
    --------
    >>> from edrcore import InputError, make_example
    >>> try:
    ...     make_example(3)
    ... except InputError as error:
    ...     print(error)
    There is no Example 3. Choose 1 or 2.
    """


class NoShiftWarning(UserWarning):
    """`fit` was given no test rows, so it assumed that there is no shift.

    Examples
    --------
    >>> import warnings
    >>> from edrcore import EDRRegressor, NoShiftWarning, make_example
    >>> data = make_example(1, 50)
    >>> with warnings.catch_warnings(action="ignore", category=NoShiftWarning):
    ...     print(EDRRegressor().fit(data.X, data.y).ess_)
    50.0
    """


class NewPopulationWarning(UserWarning):
    """`predict` was given rows from another population than the test rows that the model was fitted for.

    A model tailored to one population can do worse than the unweighted one on another, so refit for the new rows.

    Examples
    --------
    >>> import warnings
    >>> from edrcore import EDRRegressor, NewPopulationWarning, make_example
    >>> data = make_example(1, 100)
    >>> model = EDRRegressor().fit(data.X, data.y, X_test=data.X_test)
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     predictions = model.predict(-data.X_test)
    >>> caught[0].category is NewPopulationWarning
    True
    """


class StuckColumnWarning(UserWarning):
    """`predict` was given rows in which a column holds one value throughout, or none, and chance cannot explain it.

    Examples
    --------
    >>> import warnings
    >>> from edrcore import EDRRegressor, make_example
    >>> data = make_example(1, 100)
    >>> model = EDRRegressor().fit(data.X, data.y, X_test=data.X_test)
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     predictions = model.predict(data.X_test.assign(X2=0.5))
    >>> print(str(caught[0].message).split(",")[0])
    "X2" is "0.5" in every row
    """
