import numpy as np
import pytest

from edrcore.analysis import fit
from edrcore.methods.solver.subspaces import similarity
from edrcore.results import Settings
from edrcore.tables.datasets.examples import make_example
from edrcore.teaching.studies.lam_path import lam_path


def trained(seed=0, **settings):
    return fit(None, make_example(1, 100, n_nuisance=3, random_state=seed), Settings(**settings)).core


@pytest.mark.parametrize(
    "settings",
    [{}, {"lam": 0.0}, {"lam": 40.0}, {"starts": "random", "n_restarts": 1}, {"n_components": 2}, {"n_components": 5}],
)
def test_the_path_passes_through_the_real_fit(settings):
    model = trained(**settings)
    path, best = lam_path(model), model.search.best
    here = path.winners[path.current]
    assert path.lams[path.current] == model.settings.lam
    assert similarity(here.projection, best.projection) == pytest.approx(1)
    assert (here.loss_term, here.variance_term) == pytest.approx((best.loss_term, best.variance_term))
    assert [at for stretch in path.stretches for at in stretch] == list(range(len(path.lams)))
    # A higher price never buys less even weights.
    assert (np.diff([np.mean(winner.weights**2) for winner in path.winners]) <= 1e-9).all()


@pytest.mark.parametrize(("lam", "kept"), [(0.3, True), (10.0, False)])
def test_the_path_foresees_whether_a_fit_at_another_price_keeps_the_projection(lam, kept):
    model = trained()
    path, best = lam_path(model), model.search.best.projection
    foreseen = path.winners[np.abs(path.lams - lam).argmin()].projection
    assert (
        (similarity(foreseen, best) > 0.9) == (similarity(trained(lam=lam).search.best.projection, best) > 0.9) == kept
    )
