import re

import pytest


@pytest.fixture(params=[3, pytest.param(30, marks=pytest.mark.thorough)])
def n_seeds(request):
    """What must hold of every draw is checked on a few in each run. How often it happens needs thirty."""
    return request.param


@pytest.fixture
def agrees():
    """`agrees(text, error, baseline)`: the text quotes both errors, and its first comparison of them is true."""

    def agrees(text, error, baseline):
        words = re.search("better than|worse than|about the same as", text)[0]
        close = abs(error - baseline) <= 0.15 * min(error, baseline) + 0.011
        true = {"better than": error < baseline, "worse than": error > baseline, "about the same as": close}[words]
        return true and f"{error:.2f}" in text and f"{baseline:.2f}" in text

    return agrees
