"""The two estimators' docstrings, which differ in little."""

_TEMPLATE = """{summary}

    Training rows that resemble the test rows get more weight. Resemblance is judged on a projection: a few combinations
    of the columns, chosen both to predict y and to keep the weights even (Wang & Rudin, "Extreme Dimension Reduction
    for Handling Covariate Shift"). This helps only sometimes, and `diagnose` says whether it did.

    Parameters
    ----------
    n_components : int, default=1
        K, the number of directions in the projection, up to the number of encoded columns. Fewer give steadier weights.
    lam : float or "cv", default=0.15
        λ, the penalty on uneven weights. "cv" chooses it by validation, and takes about ten times as long.
    n_restarts : int, default=4
        How many starts the search for the projection descends from.
    refit : {{"auto", "all", "projected"}}, default="auto"
        For the linear learner only. "projected" is the paper's model, on the projection alone. "all" fits every column
        with the weights. "auto" fits every column to imputed labels: the test rows' y as the weighted model and a
        forest predict it.{loss}
    starts : {{"screened", "random"}}, default="screened"
        "screened" tries many cheap guesses first, and prefers projections on few columns. "random" is the paper's way.
    n_jobs : int, optional
        Processes for the restarts. The result does not depend on it.
    random_state : int, RandomState or None, default=0
        The seed.
    learner : {{"linear", "flexible"}} or a scikit-learn estimator, default="linear"
        "linear" is a {linear}, with coefficients to read. "flexible" averages it with curves, a forest and
        gradient boosting, and usually predicts better. An estimator or Pipeline of your own is cloned, and fitted on
        the encoded columns with the weights, or on resampled rows if it takes none.

    Attributes
    ----------
    unweighted_ : {name}
        The same learner, fitted without the test rows: the baseline that `diagnose` compares with.
    components_ : ndarray of shape (n_components, n_encoded)
        The projection: orthonormal loadings on the standardised columns.
    encoded_names_ : ndarray of shape (n_encoded,)
        The columns after encoding, with one for each level of a category.
    weights_ : ndarray of shape (n_rows,)
        Each training row's weight, with mean 1.
    ess_ : float
        The effective sample size: how many equally weighted rows the weighted ones are worth.
    coef_, intercept_ : {coef}
        Only the linear learner has them.
    importances_ : Series
        Each input column's share of what the predictions rely on.{classes}
    lam_ : float
        The λ that was used.
    restarts_ : tuple
        Each restart's `origin`, `path`, `objectives`, `stop` reason and `error`.
    notes_ : tuple
        What was done to the data, and any doubts. Each has a `text`, and `warning` is True for a doubt.
    n_features_in_, feature_names_in_
        As in scikit-learn.
    model_, variant_, adaptation_ : object
        The workings, for edrcore's own use. They include up to 4,000 encoded rows of each table, with their training
        targets, so share a pickled model only with those who may see the data.

    Examples
    --------
    >>> from edrcore import {name}, make_example
    >>> data = make_example(1)
{example}
    """

REGRESSOR_DOC = _TEMPLATE.format(
    name="EDRRegressor",
    summary="Regression for test rows that come from another population than the training rows.",
    loss="""
    loss : {"squared", "absolute", "huber"}, default="squared"
        "squared" predicts the mean, and "absolute" the median. "huber" resists outliers in y, for the linear learner.
    bounds : (low, high), optional
        That the target cannot cross, with None for an open end. By default, those that the training rows show.""",
    linear="ridge regression",
    coef="ndarray of shape (n_encoded,), and float\n        The model in your own units.",
    classes="",
    example="""\
    >>> model = EDRRegressor().fit(data.X, data.y, X_test=data.X_test)
    >>> errors = [abs(each.predict(data.X_test) - data.y_test).mean() for each in (model, model.unweighted_)]
    >>> print(f"{errors[0]:.1f} against {errors[1]:.1f}")
    0.1 against 0.3
    >>> rows = model.rows_to_label(data.X_test, n=30)
    >>> adapted = model.adapt(data.X_test.iloc[rows], data.y_test.iloc[rows])
    >>> adapted.predict_interval(data.X_test).shape
    (200, 2)""",
)

CLASSIFIER_DOC = _TEMPLATE.format(
    name="EDRClassifier",
    summary="Classification, into two classes or more, for test rows that come from another population.",
    loss="",
    linear="logistic regression",
    coef="ndarrays of shape (n_classes, n_encoded) and (n_classes,)\n"
    "        Log-odds in your own units. Two classes have one row, for the later class.",
    classes="""
    classes_ : ndarray of shape (n_classes,)
        The class labels, in sorted order.""",
    example="""\
    >>> model = EDRClassifier().fit(data.X, data.y > 0.6, X_test=data.X_test)
    >>> model.predict_proba(data.X_test).shape
    (200, 2)
    >>> bool(model.score(data.X_test, data.y_test > 0.6) > 0.8)
    True""",
)
