import re
from decimal import Decimal
from functools import cache

import numpy as np
import pytest

from edrcore.methods.solver.descent import run_restart
from edrcore.methods.solver.search import SCHEDULES
from edrcore.methods.solver.starts import Start
from edrcore.present.figures.lesson_projection import descents_figures
from edrcore.teaching.lessons.descents import STARTS, descend
from edrcore.teaching.lessons.find_projection import ANGLES, direction, survey

LAM = 0.15
survey = cache(survey)


@cache
def descents_of(seed):
    return descend(survey(seed).priced(LAM))


@pytest.mark.parametrize("lam", [0, LAM, 1])
def test_on_thirty_seeds_the_curve_closes_and_is_lowest_near_x2(lam):
    for seed in range(30):
        landscape = survey(seed).priced(lam)
        lowest = ANGLES[landscape.values.argmin()]
        assert landscape.values[0] == pytest.approx(landscape.values[-1])
        assert lowest == pytest.approx(90, abs=15)
        assert "at the bottom" in landscape.reading_at(landscape.at(lowest)).conclusion
        assert "at the bottom" not in landscape.reading_at(landscape.at(0)).conclusion
        for end in ANGLES[[0, -1]]:
            assert landscape.at(end).value == pytest.approx(landscape.values[0])


def test_the_terms_follow_from_the_rows_that_are_drawn():
    point = survey(0).priced(LAM).at(60)
    view = point.view
    misses = (np.polyval(view.line, view.train_x) - view.train_y) / view.train_y.std()
    assert point.loss_term == pytest.approx(np.mean(view.weights * misses**2))
    assert point.variance_term == pytest.approx(LAM * len(view.weights) / view.effective_rows)


def test_the_parts_that_are_shown_add_up_at_every_angle():
    landscape = survey(0).priced(LAM)
    for angle in ANGLES:
        point = landscape.at(angle)
        total, loss, variance = map(Decimal, re.findall(r"\d+\.\d+", landscape.reading_at(point).evidence)[:3])
        assert total == loss + variance
        assert [float(loss), float(variance)] == pytest.approx([point.loss_term, point.variance_term], abs=0.01)


def test_descents_are_the_solvers_own_and_lie_on_the_curve():
    landscape = descents_of(0).landscape
    for path in descents_of(0).paths.values():
        restart = run_restart(
            landscape.objective, Start("random", direction(path[0].angle)), SCHEDULES["random"], False
        )
        angles, values = zip(*((point.angle, point.value) for point in path), strict=True)
        np.testing.assert_allclose(values, [*restart.objectives[: len(path) - 1], restart.objectives[-1]], rtol=1e-6)
        np.testing.assert_allclose(values, np.interp(angles, ANGLES, landscape.values), atol=2e-3)


def test_the_class_plans_link_has_a_start_in_a_false_valley():
    descents = descents_of(0)
    landscape, stuck = descents.landscape, descents.paths["B"][-1]
    assert stuck.value > 2 * descents.paths["A"][-1].value
    assert "a false one" in landscape.reading_at(stuck).conclusion
    assert "Keep turning" in landscape.reading_at(landscape.at(60)).conclusion


def test_each_step_draws_the_path_so_far_and_no_further():
    descents = descents_of(0)
    for step in range(descents.last_step + 1):
        curve, rows = descents_figures(descents, step)
        for trail, train, path in zip(curve.data[3:], rows.data[1::3], descents.paths.values(), strict=True):
            assert list(trail.x) == [point.angle for point in path[: step + 1]]
            np.testing.assert_allclose(train.customdata, path[: step + 1][-1].view.weights, atol=1e-5)


def test_thirty_readings_name_the_two_starts_that_are_drawn_and_give_their_ends_last(monkeypatch):
    monkeypatch.setattr("edrcore.teaching.lessons.descents.STARTS", STARTS[::2])
    n_stuck = 0
    for seed in range(30):
        descents = descend(survey(seed).priced((LAM, 0, 1)[seed % 3]))
        objective, _, _, *trails = descents_figures(descents, descents.last_step)[0].data
        assert [trail.name for trail in trails] == ["Start A", "Start B"]
        reading = descents.reading_at(descents.last_step)
        for trail, words in zip(trails, reading.conclusion.split(", and "), strict=True):
            height = (trail.y[-1] - objective.y.min()) / np.ptp(objective.y)
            assert (height <= 0.05) == ("reaches the bottom" in words or "so does" in words)
            assert f"at {round(trail.x[-1])}°" in reading.evidence.replace("−", "-")
        assert not any("bottom" in str(descents.reading_at(step)) for step in range(descents.last_step))
        n_stuck += "stuck" in reading.conclusion
    assert 15 <= n_stuck < 30
