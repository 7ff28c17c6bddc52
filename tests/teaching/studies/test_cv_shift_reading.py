import numpy as np
import pandas as pd
import pytest

from edrcore.teaching.studies.papers.cv_shift_curves import Curves
from edrcore.teaching.studies.papers.cv_shift_reading import read_choices

GRID = pd.Index(np.arange(0.0, 101.0, 10.0))


def choices(**lowest):
    """Each selector's curve is a parabola with its lowest point, an error of 1, at the given penalty."""
    return Curves(pd.DataFrame({name: 1 + ((GRID - at) / 100) ** 2 for name, at in lowest.items()}, GRID)).choices


def reading(*repeats):
    return " ".join(read_choices(pd.concat(repeats), GRID))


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
    text = reading(choices(unweighted=unweighted, true=true, imputed=imputed, target=50))
    assert words in text
    assert "the best penalty is 50." in text
    assert f"Plain validation chooses {unweighted} (test error +{((unweighted - 50) / 100) ** 2:.0%})" in text


@pytest.mark.parametrize(("target", "end"), [(-30, "smallest"), (130, "largest")])
def test_an_end_of_the_grid_is_never_the_best(target, end):
    at_end = choices(unweighted=10, ulsif=target, imputed=50, target=target)
    inside = choices(unweighted=10, ulsif=50, imputed=50, target=50)
    for text in (reading(at_end), reading(at_end, inside)):
        assert f"lowest at the {end} penalty tried" in text
        assert f"(the {end} tried" in text
        assert "best" not in text


def test_without_test_labels_no_choice_is_judged():
    text = reading(choices(unweighted=10, ulsif=20, imputed=50))
    assert text.startswith("Without test labels, nothing can tell")
    assert text.endswith("chooses 10, uLSIF’s weights choose 20, and our remedy 50.")
