import numpy as np
import pandas as pd
import pytest

from edrcore.teaching.studies.papers.penalties import Ridges, choices_of, read_choices

GRID = pd.Index(np.arange(0.0, 101.0, 10.0))


def curves(**lowest):
    """Each selector's curve is a parabola with its lowest point, an error of 1, at the given penalty."""
    return pd.DataFrame({name: 1 + ((GRID - at) / 100) ** 2 for name, at in lowest.items()}, GRID)


def reading(*repeats):
    return " ".join(read_choices(choices_of(repeats)))


@pytest.mark.parametrize(
    ("unweighted", "true", "imputed", "words"),
    [
        (10, 20, 50, "too small a penalty, as the paper finds. Our remedy chooses well."),
        (10, 90, 20, "too large a penalty, which is not what the paper finds. Our remedy does better"),
        (10, 50, 10, "exact weights mend that. Our remedy fails: it does worse"),
        (40, 60, 50, "chooses well here, with or without weights"),
        (10, 10, 90, "Our remedy fails to improve"),
    ],
)
def test_the_conclusion_follows_the_choices(unweighted, true, imputed, words):
    text = reading(curves(unweighted=unweighted, true=true, imputed=imputed, target=50))
    assert words in text
    assert "the best choice is 50." in text
    assert f"Plain validation chooses {unweighted} (test error +{((unweighted - 50) / 100) ** 2:.0%})" in text


@pytest.mark.parametrize(("target", "limit"), [(-30, "no penalty"), (130, "an infinite penalty")])
def test_an_end_of_the_path_is_named_as_the_limit_that_it_is(target, limit):
    assert f"best choice is {limit}." in reading(curves(unweighted=10, ulsif=50, imputed=50, target=target))


@pytest.mark.parametrize("scales", [[1, 1, 1], [1e-3, 1, 1e3]])
def test_the_path_runs_from_least_squares_to_zero_at_any_scale(scales):
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(8, 3)) * scales, rng.normal(size=(8, 2))
    ridges = Ridges(X, Y)
    errors = ridges.errors(X[:5], Y[:5], {"flat": None})["flat"]
    for at, penalty in (0, 0), (70, ridges.penalties[70]), (-1, 1e30):
        slopes = np.linalg.solve(X.T @ X + penalty * np.eye(3), X.T @ Y)
        assert errors[at] == pytest.approx(((X @ slopes - Y)[:5] ** 2).mean(), rel=2e-3)


def test_without_test_labels_no_choice_is_judged():
    text = reading(curves(unweighted=10, ulsif=20, imputed=50))
    assert text.startswith("Without test labels, nothing can tell")
    assert text.endswith("chooses 10, uLSIF’s weights choose 20, and our remedy 50.")
