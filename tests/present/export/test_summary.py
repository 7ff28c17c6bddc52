from pathlib import Path

import pytest

from edrcore.present.export.summary import foreign_files


@pytest.mark.parametrize("summary", ["", "[1]", '{"versions": {"other": "1"}}'])
def test_another_programs_files_are_foreign(tmp_path, summary):
    (tmp_path / "summary.json").write_text(summary)
    (tmp_path / "report.html").write_text("mine")
    assert foreign_files(tmp_path, ["weights.csv", "report.html", "summary.json"]) == ["report.html", "summary.json"]


def test_the_first_releases_files_are_known_without_checksums():
    folder = Path(__file__).parents[2] / "release/format_1"
    assert foreign_files(folder, ["summary.json", "weights.csv", "train.csv"]) == ["train.csv"]
