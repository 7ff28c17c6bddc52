import pandas as pd
import pytest

from edrcore.figures.compare import ranking_figure
from edrcore.figures.sweeps import sweep_figure
from edrcore.studies.compare import Comparison
from edrcore.studies.engine.grid import Results


def table(baseline):
    differences = pd.Series([0, -0.5, 40]) * (1 if baseline else [0, 0, 0.01])
    rows = {"metric": "absolute", "method": ["unweighted", "jp", "ulsif"], "loss": baseline + differences}
    interval = {"difference": differences, "low": differences * 0.8, "high": differences * 1.2}
    return pd.DataFrame(rows | interval | {"k": 1, "loss_sd": 0.2, "ess_share": 1.0})


def ranking(baseline):
    return ranking_figure(Comparison(table(baseline), {}, None, False, 1, "", ()), "absolute", "jp")


def test_the_ranking_is_relative_and_a_wild_method_does_not_squash_it():
    figure = ranking(baseline=2)
    assert figure.layout.yaxis.ticktext[0] == "<b>The paper's JP(1)</b>"
    assert figure.data[1].x == (-0.25,)
    assert figure.layout.xaxis.range[1] < 1
    assert "+2000%" in [note.text for note in figure.layout.annotations]


def test_a_perfect_baseline_gives_plain_differences():
    assert "+0.400" in [note.text for note in ranking(baseline=0).layout.annotations]


def test_a_sweep_has_three_panels_in_units_of_the_unweighted_error():
    figure = sweep_figure(Results(table(2), False, ()), "k", "absolute")
    assert [line.y[0] for line in figure.data if line.legendgroup == "jp"] == pytest.approx([0.75, 1, 0.1])
