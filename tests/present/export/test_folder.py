"""Our files in a folder are always all of one run, and nobody's work is lost."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

import pandas as pd
import pytest

from edrcore import analyse, make_example
from edrcore.present.export import folder as folders


@pytest.fixture(scope="module")
def runs():
    data = [make_example(1, 40, n_nuisance=0, random_state=seed) for seed in (0, 1)]
    return [
        analyse(each.X.join(each.y), each.X_test, "y", learner=learner, restarts=1)
        for each, learner in zip(data, ("linear", "flexible"), strict=True)
    ]


def strangers(folder):
    """The files that the summary does not vouch for."""
    listed = json.loads((folder / "summary.json").read_text())["sha256"] if (folder / "summary.json").exists() else {}
    paths = (path for path in folder.iterdir() if path.name != "summary.json")
    return {
        path.name for path in paths if path.is_dir() or listed.get(path.name) != sha256(path.read_bytes()).hexdigest()
    }


def test_a_sheet_that_is_saved_while_the_files_are_made_is_kept(runs, tmp_path, monkeypatch):
    runs[0].write(tmp_path)
    make, sheet = folders.result_files, tmp_path / "to_label.csv"

    def while_someone_types(*args, **options):
        pd.read_csv(sheet).assign(y=1.5).to_csv(sheet, index=False)
        return make(*args, **options)

    monkeypatch.setattr(folders, "result_files", while_someone_types)
    assert runs[1].write(tmp_path).to_label.name == "to_label_2.csv"
    assert (pd.read_csv(sheet)["y"] == 1.5).all()
    assert strangers(tmp_path) == {"to_label.csv"}


def test_two_runs_at_once_leave_one_runs_files(runs, tmp_path):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda run: run.write(tmp_path), runs))
    assert not strangers(tmp_path)


def test_a_run_that_is_killed_at_any_step_mixes_nothing_and_the_next_clears_up(runs, tmp_path, monkeypatch):
    out, replace, moments = tmp_path / "out", os.replace, []
    runs[0].write(out)

    def copying(source, target):
        replace(source, target)
        moments.append(shutil.copytree(out, tmp_path / f"moment {len(moments)}"))

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", copying)
        runs[1].write(out)
    assert len(moments) > 15
    # A file that both runs write alike is never moved, so it is there even between the two summaries.
    first, second = (folders.result_files(run) for run in runs)
    alike = {name for name in first if first[name] == second.get(name)}
    for moment in moments:
        unlisted = strangers(moment) - (set() if (moment / "summary.json").exists() else alike)
        assert all(name.startswith(".edr-") for name in unlisted)
    runs[0].write(moments[-4])
    assert not strangers(moments[-4])


@pytest.mark.parametrize("summary", ["", "[1]", '{"versions": {"other": "1"}}'])
def test_a_users_file_whose_name_is_needed_is_set_aside(runs, tmp_path, summary):
    mine = {"summary.json": summary, "report.html": "mine", "notes.txt": "mine too", "importances.csv": "mine"}
    for name, text in mine.items():
        (tmp_path / name).write_text(text)
    (note,) = runs[0].write(tmp_path).notes
    assert '"replaced" now holds' in note.text
    assert strangers(tmp_path) == {"replaced", "notes.txt", "importances.csv"}
    assert {path.name: path.read_text() for path in (tmp_path / "replaced").iterdir()} == {
        "summary.json": summary,
        "report.html": "mine",
    }


def test_a_result_that_someone_changed_is_set_aside_and_the_others_are_untouched(runs, tmp_path):
    runs[0].write(tmp_path)
    (tmp_path / "weights.csv").write_text("my survey's weights")
    written = (tmp_path / "results.xlsx").stat().st_mtime_ns
    (note,) = runs[0].write(tmp_path).notes
    assert '"weights.csv", which' in note.text
    assert (tmp_path / "replaced/weights.csv").read_text() == "my survey's weights"
    assert (tmp_path / "results.xlsx").stat().st_mtime_ns == written


def test_only_a_linear_model_leaves_coefficients_and_a_strangers_file_stays(runs, tmp_path):
    for run in runs:
        run.write(tmp_path)
    assert not (tmp_path / "coefficients.csv").exists()
    shares = pd.read_csv(tmp_path / "importances.csv")
    assert (shares["feature"][0], shares["importance"].sum()) == ("X2", pytest.approx(1))
    (tmp_path / "importances.csv").write_text("mine")
    (note,) = runs[0].write(tmp_path).notes
    assert (tmp_path / "importances.csv").read_text() == "mine"
    assert 'do not include "importances.csv"' in note.text


def test_a_folder_without_checksums_is_set_aside_whole(runs, tmp_path):
    old = Path(__file__).parents[2] / "release/format_1"
    out = shutil.copytree(old, tmp_path / "out")
    runs[1].write(out)
    assert (out / "replaced/coefficients.csv").read_bytes() == (old / "coefficients.csv").read_bytes()
    assert strangers(out) <= {"replaced", "train.csv", "test.csv", "reproduce.py.txt"}
