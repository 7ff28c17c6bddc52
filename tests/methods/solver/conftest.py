import numpy as np
import pytest

from edrcore.methods.losses import Huber, Logistic, Multinomial, Squared
from edrcore.methods.sample import Sample


def _make_sample(loss, n=80, n_features=5, seed=0):
    rng = np.random.default_rng(seed)
    train, test = rng.normal(size=(n, n_features)), rng.normal(0.4, 0.8, (60, n_features))
    signal = train[:, 0] + 0.5 * train[:, 1] ** 2 + 0.7 * rng.normal(size=n)
    if isinstance(loss, Multinomial):
        y = np.eye(3)[np.digitize(signal, [0, 1])]
    else:
        y = (signal > 0.5 if isinstance(loss, Logistic) else signal).astype(float)[:, None]
    return Sample(train, y, test, loss)


@pytest.fixture
def make_sample():
    return _make_sample


@pytest.fixture(params=[Squared(), Huber(), Logistic(), Multinomial()], ids=lambda loss: type(loss).__name__)
def sample(request):
    return _make_sample(request.param)
