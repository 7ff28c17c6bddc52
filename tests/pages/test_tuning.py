from edrcore import analyse
from edrcore.tables.datasets.sources import ExampleSource
from edrcore.tables.names import number


def test_where_no_weights_are_advised_the_page_offers_the_model_that_tuning_moves(open_page, settle):
    def captions():
        return " ".join(each.value for each in app.caption)

    def moved(rows, others):
        return number((rows["prediction"] - others["prediction"]).abs().mean())

    problem = ExampleSource("changed-rule", 60).draw(0)
    one, two = (analyse(problem, learner="linear", n_restarts=1, n_components=k) for k in (1, 2))
    app = open_page(example="changed-rule", size=60, restarts=1)
    assert f"unweighted by {moved(one.rows['reweighted'], one.rows['unweighted'])} on average" in captions()
    assert "Reweighted predictions" in [button.label for button in app.get("download_button")]
    settle(app.number_input(key="k").set_value(2).run())
    assert (
        f"moved the reweighted predictions by {moved(one.rows['reweighted'], two.rows['reweighted'])} on" in captions()
    )
    assert f"{one.estimator.ess_:.0f} to {two.estimator.ess_:.0f}" in captions()
    settle(app.number_input(key="seed").set_value(1).run())
    assert "Your last change" not in captions()
