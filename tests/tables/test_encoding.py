import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from edrcore.errors import InputError
from edrcore.tables import limits
from edrcore.tables.schema.schema import Schema

MIXED = pd.DataFrame(
    {
        "Age": pd.array([20, None, 40, 30, 50, 60], "Int64"),
        "sex": ["F", "M", None, "F", "M", "F"],
        "smokes": pd.array([True, False, None, True, True, False], "boolean"),
        "seen": pd.to_datetime(["1970-01-02", None, "1970-01-04", "1970-01-06", "1970-01-06", "1970-01-09"], utc=True),
        "dose": [1.0, np.inf, 3.0, 3.0, 5.0, 9.0],
    }
)


def in_units(schema, X):
    return schema.encode(X) * schema.encoder.scale + schema.encoder.mean


@given(arrays(float, (12, 3), elements=st.integers(-1000, 1000).map(lambda n: n / 8) | st.just(np.nan)))
def test_numbers_match_scikit_learn(X):
    reference = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
    assert_allclose(Schema.fit(X).encode(X), reference.fit_transform(X), atol=1e-9)


@given(st.lists(st.sampled_from("abcd"), min_size=1, max_size=30), st.sampled_from(["str", "category", object]))
def test_categories_match_scikit_learn(values, dtype):
    X = pd.DataFrame({"c": values * 2}, dtype=dtype)
    reference = make_pipeline(OneHotEncoder(sparse_output=False), StandardScaler())
    assert_allclose(Schema.fit(X).encode(X), reference.fit_transform(X), atol=1e-9)


@given(st.permutations(range(6)), st.permutations(list(MIXED)), st.integers(1, 6))
def test_a_row_s_encoding_depends_on_no_other_row_and_no_order(rows, columns, n_rows):
    part = MIXED.iloc[rows[:n_rows]][columns].rename(columns=lambda name: f" {name.upper()}").assign(extra="x")
    schema = pickle.loads(pickle.dumps(Schema.fit(MIXED.iloc[rows])))
    assert_allclose(schema.encode(part), Schema.fit(MIXED).encode(MIXED)[rows[:n_rows]], atol=1e-12)


def test_every_kind_of_column():
    schema = Schema.fit(MIXED)
    assert schema.encoder.names == ("Age", "sex = F", "sex = M", "sex = (missing)", "smokes", "seen", "dose")
    assert schema.encoder.sources[1:4] == ("sex",) * 3
    assert schema.encoder.is_indicator.tolist() == [False, True, True, True, False, False, False]
    assert_allclose(in_units(schema, MIXED)[1:3], [[40, 0, 1, 0, 0, 5, 3], [40, 0, 0, 1, 1, 3, 3]], atol=1e-12)
    assert_array_equal(Schema.fit(MIXED[["dose", "sex"]]).encode([[3.0, "M"]]).shape, (1, 4))


def test_a_constant_keeps_its_column_and_its_units():
    schema = Schema.fit([[0.1, 1], [0.1, 2], [0.1, 4]])
    assert schema.encoder.names == ("x0", "x1")
    assert schema.encode([[0.1, 0], [2.1, 0]])[:, 0].tolist() == [0, 2]


def test_an_unseen_category_is_an_average_one_and_is_reported():
    schema = Schema.fit(MIXED)
    test = MIXED.iloc[:2].assign(sex=["X", " f"], dose=[9.5, np.nan])
    assert_array_equal(schema.encode(test)[0, 1:4], 0)
    outside = schema.encoder.outside_training(schema.apply(test))
    assert outside.to_numpy().tolist() == [[False, True, False, False, True], [False] * 5]


@pytest.mark.parametrize("spelled", [[1, 2], [1.0, 2.0], ["1", "2"], ["1.0", "02"]])
def test_labels_match_however_they_were_read(spelled):
    schema = Schema.fit(pd.DataFrame({"c": pd.Categorical([1.0, 2.0, 1.0, 2.0])}))
    assert_allclose(in_units(schema, pd.DataFrame({"c": spelled})), np.eye(2))


def test_rare_levels_are_pooled():
    schema = Schema.fit(pd.DataFrame({"c": ["common"] * 50 + [f"id{i}" for i in range(500)]}))
    assert schema.encoder.names == ("c = common", "c = (other)")
    assert "500 rare" in schema.encoder.notes[0].text
    assert len(Schema.fit(pd.DataFrame({"c": [f"id{i}" for i in range(500)] * 10})).encoder.names) == 101


def test_an_exact_name_wins():
    schema = Schema.fit(pd.DataFrame({"a": [0, 2], "A": [0, 20]}))
    assert schema.encode(pd.DataFrame({"A": [20], "a": [0]})).tolist() == [[-1, 1]]
    with pytest.raises(InputError, match='no column "A"'):
        schema.encode(pd.DataFrame({"a": [0]}))


def test_text_among_numbers_is_a_warning_and_in_place_of_them_an_error():
    with pytest.raises(InputError, match=r'"dose".*"high"'):
        Schema.fit(MIXED).encode(MIXED.assign(dose="high"))
    schema = Schema.fit(pd.DataFrame({"x": [*map(str, range(30)), "oops"]}))
    assert schema.encoder.names == ("x",)
    assert any(note.warning and '"oops"' in note.text for note in schema.encoder.notes)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (sparse.eye(3).tocsr(), "[Ss]parse"),
        (np.ones((3, 2), complex), "Complex"),
        (np.ones(3), "Reshape"),
        (np.ones((0, 2)), "0 sample"),
        (np.ones((2, 0)), "0 feature"),
        (pd.DataFrame({"a": []}), "empty"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "More than one"),
        ([[1e308], [-1e308]], "too large"),
    ],
)
def test_unusable_input(X, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Schema.fit(X)


def test_the_limit_counts_encoded_columns(monkeypatch):
    monkeypatch.setattr(limits, "MAX_COLUMNS", 6)
    with pytest.raises(InputError, match="7 columns once"):
        Schema.fit(MIXED)


def test_encoding_leaves_its_input_alone_and_copies_no_more_than_a_block():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(100_000, 60)))
    schema, first = Schema.fit(X.iloc[:100]), X.iloc[0].tolist()
    tracemalloc.start()
    out = schema.encode(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.4 * out.nbytes
    assert X.iloc[0].tolist() == first
