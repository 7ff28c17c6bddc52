from edrcore.tables.datasets.sources import ExampleSource
from edrcore.teaching.studies.engine.replicates import MAX_ROWS, Draws, size_notes


def test_a_third_of_the_test_rows_is_set_aside_and_no_fit_gets_labels():
    one = Draws(ExampleSource("1", 60).draw, set_aside=True).replicate(0, seed=0)
    assert (len(one.X), len(one.problem.X_test)) == (20, 40)
    assert not set(one.X.index) & set(one.problem.X_test.index)
    assert one.problem.y_test is None


def test_large_draws_are_sampled_and_say_so():
    large = ExampleSource("1", MAX_ROWS + 50)
    one = Draws(large.draw).replicate(0, seed=0)
    assert "sample of up to 5,000 rows" in size_notes(large.draw(0))[0].text
    assert len(one.problem.X) == len(one.problem.y) == len(one.X) == len(one.y) == MAX_ROWS
