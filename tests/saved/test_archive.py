import io
import json
import subprocess
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import Ridge

from edrcore import InputError, analyse, load, make_example, read_table
from edrcore.methods.learners.trees import Boosting
from edrcore.saved import archive
from edrcore.saved.records import RECORDS, stored_names

STORED = Path(__file__).parents[1] / "release"
TRAIN, TEST = STORED / "format_1/train.csv", STORED / "format_1/test.csv"


@pytest.fixture(scope="module")
def content():
    return analyse(TRAIN, TEST, "price", restarts=1).to_bytes()


def changed(content, change):
    """The same archive, with `change(name, bytes)` in place of each file."""
    buffer = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as old, ZipFile(buffer, "w", ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return buffer


@pytest.mark.parametrize(
    ("target", "choices"), [("price", {"loss": "absolute"}), ("kind", {"learner": "linear", "metric": "brier"})]
)
def test_it_reopens_whole_without_a_fit(tmp_path, monkeypatch, target, choices):
    analysis = analyse(TRAIN, TEST, target, restarts=1, **choices)
    analysis = analysis.with_labels(analysis.problem.y_test[:25])
    analysis.save(tmp_path / "work.edr")
    monkeypatch.delattr("edrcore.methods.learners.base.Learner.fit")
    monkeypatch.delattr("edrcore.model.correction.Correction.fit")
    opened = load(tmp_path / "work.edr")
    pd.testing.assert_frame_equal(opened.predictions, analysis.predictions)
    pd.testing.assert_series_equal(opened.labels, analysis.labels)
    pd.testing.assert_frame_equal(opened.source.draw(0).X_test, analysis.problem.X_test)
    assert (str(opened.report), opened.settings, opened.notes) == (
        str(analysis.report),
        analysis.settings,
        analysis.notes,
    )
    for name, model in analysis.models.items():
        assert np.array_equal(opened.models[name].predict(read_table(TEST)), model.predict(read_table(TEST)))
    assert [path.name for path in tmp_path.iterdir()] == ["work.edr"]
    assert str(STORED).encode() not in ZipFile(tmp_path / "work.edr").read("analysis.json")


def test_the_stored_sample_opens_in_another_process_and_predicts_as_it_did():
    model, table = f"edrcore.load({str(STORED / 'saved_1.edr')!r}).model", f"edrcore.read_table({str(TEST)!r})"
    code = f"import edrcore; print({model}.predict({table}).tolist())"
    now = json.loads(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout)
    then = pd.read_csv(io.BytesIO(ZipFile(STORED / "saved_1.edr").read("predictions.csv")))["prediction"]
    assert now == pytest.approx(then.tolist())


def test_text_comes_back_as_it_was_and_equal_columns_are_stored_once():
    table = pd.DataFrame({"a": ["Zoë", None, "", "東京\0", "Zoë"], "b": pd.array([None] * 5, "str")})
    once, twice = (archive.packed({str(n): table.copy() for n in range(n_copies)}, {}) for n_copies in (1, 2))
    assert ZipFile(io.BytesIO(once)).namelist() == ZipFile(io.BytesIO(twice)).namelist()
    with archive.unpacked(io.BytesIO(twice), "it") as contents:
        pd.testing.assert_frame_equal(contents["1"], table)


def test_no_record_changes_without_a_new_format():
    assert {name: stored_names(kind) for name, kind in RECORDS.items()} == json.loads(
        (STORED / "saved_1.json").read_text()
    )


def test_it_holds_only_plain_files(content):
    with ZipFile(io.BytesIO(content)) as opened:
        assert {Path(name).suffix for name in opened.namelist()} == {".json", ".npy", ".html", ".csv"}
        assert "holds the training and test data" in json.loads(opened.read("manifest.json"))["contains"]


def pickled_array():
    np.save(buffer := io.BytesIO(), np.array([print], object))
    return buffer.getvalue()


def wild_indices(data):
    array = np.load(io.BytesIO(data))
    np.save(
        buffer := io.BytesIO(),
        array + 10**6 * (array > 0) if array.dtype.kind == "i" and array.min(initial=0) == -1 else array,
    )
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: io.BytesIO(content[: len(content) // 2]), "cut short"),
        (lambda content: io.BytesIO(TRAIN.read_bytes()), "no saved analysis"),
        (
            lambda content: changed(content, lambda name, data: b"{}" if name == "manifest.json" else data),
            "not an analysis",
        ),
        (
            lambda content: changed(content, lambda name, data: data.replace(b'"format": 1', b'"format": 9')),
            "later edrcore",
        ),
        (
            lambda content: changed(content, lambda name, data: data.replace(b'"kind": "Fit"', b'"kind": "Popen"')),
            "damaged",
        ),
        (
            lambda content: changed(content, lambda name, data: pickled_array() if name.endswith("npy") else data),
            "damaged",
        ),
        (
            lambda content: changed(content, lambda name, data: wild_indices(data) if name.endswith("npy") else data),
            "damaged",
        ),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, spoil, message):
    with pytest.raises(InputError, match=message):
        load(spoil(content))


def test_an_oversized_file_is_refused_before_it_is_unpacked(content, monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 2**20)
    with pytest.raises(InputError, match="too large to open"):
        load(io.BytesIO(content))


def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    (tmp_path / "work.edr").write_text("earlier")
    with pytest.raises(InputError, match="cannot be saved"):
        analyse(make_example(1, 30), learner=Ridge(), restarts=1).save(tmp_path / "work.edr")
    monkeypatch.setattr("os.fsync", lambda _: Path("/").read_text())
    with pytest.raises(InputError, match="Nothing was changed"):
        archive.replace_file(tmp_path / "work.edr", b"new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_plain_trees_predict_as_scikit_learns_boosting_does(n_classes):
    rows = np.random.default_rng(0).normal(size=(300, 3)).astype(np.float32)
    booster = HistGradientBoostingClassifier(max_iter=9).fit(rows, rows[:, :n_classes].argmax(axis=1))
    n_outputs = 1 if n_classes == 2 else 3
    assert Boosting.of(booster, n_outputs).predict(rows * 1.1) == pytest.approx(
        booster.predict_proba(rows * 1.1)[:, -n_outputs:]
    )
