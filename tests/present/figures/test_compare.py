from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from edrcore.present.figures.compare import ranking_figure
from edrcore.present.figures.sweeps import sweep_figure


def table(baseline):
    differences = pd.Series([0, -0.5, 40]) * (1 if baseline else [0, 0, 0.01])
    rows = {"metric": "absolute", "method": ["unweighted", "jp", "ulsif"], "loss": baseline + differences}
    interval = {"difference": differences, "low": differences * 0.8, "high": differences * 1.2}
    return pd.DataFrame(rows | interval | {"k": 1, "loss_sd": 0.2, "ess_share": 1.0})


def ranking(baseline):
    comparison = SimpleNamespace(
        ranking=table(baseline).set_index("method").sort_values("difference"),
        baseline="unweighted",
        label=str,
        own={"jp", "unweighted"},
        advised="jp",
        metric="absolute",
        scorer=SimpleNamespace(is_estimate=False),
    )
    return ranking_figure(comparison)


def test_the_ranking_is_relative_and_a_wild_method_does_not_squash_it():
    figure = ranking(baseline=2)
    assert figure.layout.yaxis.ticktext == ("<b>jp</b>", "<b>unweighted</b>", "ulsif")
    assert figure.data[0].x == (-0.25,)
    assert figure.layout.xaxis.range[1] < 1
    assert "▶ +2000%" in [note.text for note in figure.layout.annotations]


def test_a_perfect_baseline_gives_plain_differences():
    assert "+0.400" in [note.text for note in ranking(baseline=0).layout.annotations]


def drawn(rows, **options):
    return sweep_figure(rows, "k", **options).data


def test_a_sweep_has_three_panels_in_units_of_the_unweighted_error():
    assert [line.y[0] for line in drawn(table(2)) if "JP" in line.name] == pytest.approx([0.75, 1, 0.1])


def test_a_sweep_leaves_out_what_it_cannot_know():
    assert len(drawn(table(2).assign(loss_sd=np.nan))) == 2 * 3
    assert [line.y[0] for line in drawn(table(2), errors=False)] == [1, 1, 1]
