import socket
import sys

import numpy as np
import pandas as pd
import pytest

from edrcore.cli import main, study_run

SMALL = ["cv-shift", "--repeats", "1"]
TINY_EXAMPLES = ["examples", "--repeats", "1", "--sizes", "30"]


def study(out, *flags):
    workers = [] if {"--jobs", "--scheduler"} & set(flags) else ["--jobs", "1"]
    return main(["study", *map(str, flags), "--out", str(out), *workers])


@pytest.fixture
def survey(tmp_path):
    """120 people, each there twice."""
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"ID": range(120), "age": rng.integers(18, 45, 120), "sleep": rng.normal(size=120)})
    people["age_18_24"] = (people["age"] < 25).astype(int)
    people["depressed"] = (people["sleep"] + rng.normal(size=120) > 0).astype(int)
    pd.concat([people, people]).to_csv(tmp_path / "survey.csv", index=False)
    return tmp_path / "survey.csv"


def test_cv_shift_writes_its_table_and_an_offline_figure(tmp_path):
    assert study(tmp_path / "new" / "out", *SMALL) == 0
    table = pd.read_csv(tmp_path / "new/out/results.csv")
    assert list(table) == ["target_sd", "selector", "mean_lambda", "se_lambda", "excess_mse"]
    page = (tmp_path / "new/out/figure.html").read_text(encoding="utf-8")
    assert "Plotly.newPlot" in page
    assert "<script src=" not in page
    assert '"modeBarButtons": [["toImage", "resetScale2d"]]' in page.rpartition("Plotly.newPlot")[2]


@pytest.mark.thorough
def test_examples_are_equal_on_one_process_and_on_a_dask_cluster(tmp_path):
    distributed = pytest.importorskip("distributed")
    assert study(tmp_path / "serial", *TINY_EXAMPLES) == 0
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert study(tmp_path / "dask", *TINY_EXAMPLES, "--scheduler", cluster.scheduler_address) == 0
        assert cluster.scheduler.n_tasks > 0
    assert (tmp_path / "dask/results.csv").read_bytes() == (tmp_path / "serial/results.csv").read_bytes()
    table = pd.read_csv(tmp_path / "serial/results.csv")
    assert set(table["method"]) == {"unweighted", "ulsif", "sir", "rp", "jp", "default", "recipe"}
    assert table.query("method == 'jp'")["loading_x2"].between(0, 1).all()


def test_subgroup_needs_no_flags_on_a_table_like_the_papers(tmp_path, survey):
    assert study(tmp_path, "subgroup", survey, "--repeats", 1, "--sizes", 80) == 0
    table = pd.read_csv(tmp_path / "results.csv").query("metric == 'auc'")
    assert table.groupby("split")["method"].nunique().to_dict() == {"by person": 5, "by row": 5}


def test_dimensions_falls_back_to_a_bundled_table(tmp_path, capsys):
    assert study(tmp_path, "dimensions", "--repeats", 1, "--k", 1, 99, "--size", 50) == 0
    assert set(pd.read_csv(tmp_path / "results.csv")["k"]) == {1, 10}
    assert "diabetes" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["examples", "--repeats", 0], "repeats is 0"),
        (["cv-shift", "--seed", -1], "seed is -1"),
        (["examples", "--jobs", 0], "--jobs is 0"),
        (["examples", "--sizes", 3], "too small"),
        (["dimensions", "absent.csv"], "absent.csv"),
        (["dimensions", "--target", "nothing"], "nothing"),
        (["dimensions", "--k", 0], "K is 0"),
        (["dimensions", "absent.csv", "--bundled", "wine"], "not allowed with"),
        (["subgroup", "--bundled", "wine"], "Say which rows"),
        (["subgroup", "--subgroup", "age"], "COLUMN=WHICH"),
        (["subgroup", "--subgroup", "age=200..300"], "Widen the range"),
        (["subgroup", "--sizes", 9000], "cannot give 9,000"),
    ],
)
def test_bad_input_is_explained_and_leaves_earlier_output(tmp_path, capsys, flags, cause):
    (tmp_path / "results.csv").write_text("earlier")
    assert study(tmp_path, *flags) == 2
    assert cause in capsys.readouterr().err
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("results.csv", "earlier")]


def test_an_output_folder_that_is_a_file_is_refused(survey, capsys):
    assert study(survey / "out", *SMALL) == 2
    assert "Choose another --out" in capsys.readouterr().err


def test_a_missing_extra_and_a_silent_scheduler_are_explained(tmp_path, capsys, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(study_run, "CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, but not listening
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert study(tmp_path, *SMALL, "--scheduler", address) == 2
        assert "No Dask scheduler answered" in capsys.readouterr().err
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert study(tmp_path, *SMALL, "--scheduler", address) == 2
        assert "dask[distributed]" in capsys.readouterr().err
