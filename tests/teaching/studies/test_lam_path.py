import numpy as np
import pytest

from edrcore.analysis import Settings, analyse
from edrcore.methods.solver.subspaces import similarity
from edrcore.tables.datasets.examples import make_example
from edrcore.teaching.studies.lam_path import lam_path


def trained(seed=0, **settings):
    return analyse(make_example(1, 100, n_nuisance=3, random_state=seed), Settings(**settings)).training


@pytest.mark.parametrize(
    "settings",
    [{}, {"lam": 0.0}, {"lam": 40.0}, {"starts": "random", "n_restarts": 1}, {"n_components": 2}, {"n_components": 5}],
)
def test_the_path_passes_through_the_real_fit(settings):
    training = trained(**settings)
    path, best = lam_path(training), training.search.best
    here = path.winners[path.current]
    assert path.lams[path.current] == training.recipe.search.lam
    assert similarity(here.projection, best.projection) == pytest.approx(1)
    assert (here.loss_term, here.variance_term) == pytest.approx((best.loss_term, best.variance_term))
    assert [at for stretch in path.stretches for at in stretch] == list(range(len(path.lams)))
    # A higher price never buys less even weights.
    assert (np.diff([np.mean(winner.weights**2) for winner in path.winners]) <= 1e-9).all()


@pytest.mark.parametrize(("lam", "kept"), [(0.3, True), (10.0, False)])
def test_the_path_foresees_whether_a_fit_at_another_price_keeps_the_projection(lam, kept):
    training = trained()
    path, best = lam_path(training), training.search.best.projection
    foreseen = path.winners[np.abs(path.lams - lam).argmin()].projection
    assert (
        (similarity(foreseen, best) > 0.9) == (similarity(trained(lam=lam).search.best.projection, best) > 0.9) == kept
    )
