from dataclasses import replace

import numpy as np
import pytest

from edrcore.figures.lesson_projection import descents_figure
from edrcore.lessons.find_projection import ANGLES, direction, survey
from edrcore.solver.descent import run_restart
from edrcore.solver.search import SCHEDULES
from edrcore.solver.starts import Start

LAM = 0.15


@pytest.fixture(scope="module")
def landscape():
    return survey(0, LAM)


def test_the_curve_closes_and_is_lowest_along_x2(landscape):
    assert landscape.values[0] == pytest.approx(landscape.values[-1])
    assert ANGLES[landscape.values.argmin()] == pytest.approx(90, abs=6)


def test_the_terms_follow_from_the_rows_that_are_drawn(landscape):
    point = landscape.terrain.at(60)
    view = point.view
    misses = (np.polyval(view.line, view.train_x) - view.train_y) / view.train_y.std()
    assert point.loss_term == pytest.approx(np.mean(view.weights * misses**2))
    assert point.variance_term == pytest.approx(LAM * len(view.weights) / view.effective_rows)


def test_descents_are_the_solvers_own_and_lie_on_the_curve(landscape):
    for path in (landscape.good, landscape.stuck):
        start = Start("random", direction(path[0].angle))
        restart = run_restart(landscape.terrain.objective, start, SCHEDULES["random"], False)
        angles, values = zip(*((point.angle, point.value) for point in path), strict=True)
        np.testing.assert_allclose(values, restart.objectives, rtol=1e-6)
        np.testing.assert_allclose(values, np.interp(angles, ANGLES, landscape.values), atol=2e-3)
    assert landscape.stuck[-1].value > 2 * landscape.good[-1].value


def test_readings_tell_the_bottom_from_a_false_valley_and_a_slope(landscape):
    assert "deepest valley" in landscape.reading_at(landscape.good[-1])
    assert "a false one" in landscape.reading_at(landscape.stuck[-1])
    assert "keep turning" in landscape.reading_at(landscape.terrain.at(60))


def test_each_frame_shows_one_iterate_and_steps_to_the_next(landscape):
    frames = descents_figure(landscape).frames
    assert len(frames) == max(len(landscape.good), len(landscape.stuck))
    for step, frame in enumerate(frames):
        point = landscape.good[: step + 1][-1]
        trail, _, train = frame.data[:3]
        assert (trail.x[-1], trail.y[-1]) == (point.angle, point.value)
        np.testing.assert_allclose(train.customdata, point.view.weights, atol=1e-5)
        assert list(frame.layout.updatemenus[0].buttons[1].args[0]) == [str((step + 1) % len(frames))]


def test_no_stuck_descent_is_invented(landscape):
    smooth = replace(landscape, stuck=None)
    assert "no start is caught" in smooth.descents_reading
    assert [trace.name for trace in descents_figure(smooth).data if trace.name.startswith("Start")] == ["Start A"]
