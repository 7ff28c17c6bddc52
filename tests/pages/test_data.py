import numpy as np
import pandas as pd
import pytest

from edrcore.tables.datasets.bundled import sample_files
from edrcore.tables.schema.roles import Roles
from edrcore.ui.data_page.choices import Choices
from edrcore.ui.runtime.jobs import JobQueue
from tests.pages.conftest import texts, upload

TRAIN, TEST = sample_files()


def problem(app):
    return app.session_state["visit"].drawn[1]


def choose(app, origin):
    return app.button_group(key="origin").set_value(origin).run()


@pytest.fixture
def uploaded(open_page):
    app = choose(open_page("data"), "two files")
    upload(app, "train", TRAIN, "train.csv")
    upload(app, "test", TEST, "test.csv")
    return app


def test_example_controls_set_the_data_and_the_link(open_page):
    app = open_page("data", example="2", noise=0.3)
    app.number_input(key="size").set_value(70).run()
    assert len(problem(app).X) == 70
    assert app.query_params == {"example": "2", "size": "70", "noise": "0.3"}


def test_two_files_go_to_predictions_and_survive_page_changes(uploaded, settle):
    app = uploaded
    assert app.selectbox(key="target").value == "progression"
    assert app.query_params == {"example": "own", "learner": "flexible"}
    settle(app.switch_page("pages/predictions.py"))
    predictions = app.dataframe[0].value
    assert predictions.iloc[:, 1].str.startswith("P").all()  # the ids, after the row numbers
    assert len(predictions) == TEST.count(b"\n") - 1
    assert app.session_state["slot Fitting"].job.key is None  # never in the shared cache
    settle(app.switch_page("pages/data.py"))
    assert "train.csv" in texts(app.markdown)
    assert "Ready" in texts(app.markdown)


@pytest.mark.parametrize("origin", ["example", "bundled"])
def test_opening_a_tab_changes_nothing_until_something_is_chosen(uploaded, origin):
    app, before, link = uploaded, problem(uploaded), dict(uploaded.query_params)
    choose(app, origin).run()
    assert problem(app) is before
    assert app.query_params == link
    app.button(key="use").click().run()
    assert not app.session_state["visit"].source.private
    assert "learner" not in app.query_params
    choose(app, "two files").button(key="use").click().run()
    assert problem(app).target == "progression"
    choose(app, "example").number_input(key="size").set_value(70).run()
    assert len(problem(app).X) == 70


def test_another_visitor_sees_none_of_it(uploaded, open_page):
    other = choose(open_page("data", **uploaded.query_params), "two files")
    assert "train.csv" not in texts(other.markdown)
    assert problem(other).target == "y"


def test_roles_can_be_changed(uploaded):
    app = uploaded
    app.multiselect(key="features").set_value(["age", "sex", "bmi"]).run()
    app.selectbox(key="target").set_value("sex").run()
    assert (problem(app).task, list(problem(app).X)) == ("classification", ["age", "bmi", "progression"])
    app.selectbox(key="task").set_value("regression").run()
    assert "regression needs numbers" in texts(app.error)
    assert problem(app).task == "classification"


def test_a_column_that_gives_up_a_role_is_a_feature_again(uploaded):
    app = uploaded
    usual = list(problem(app).X)
    app.selectbox(key="target").set_value("bmi").run()
    app.selectbox(key="group_column").set_value("sex").run()
    app.multiselect(key="features").unselect("age").run()
    app.selectbox(key="target").set_value("progression").run()
    app.selectbox(key="group_column").set_value("").run()
    assert list(problem(app).X) == [name for name in usual if name != "age"]


@pytest.mark.parametrize(
    ("name", "role", "roles", "used"),
    [
        ("a", "ignored", Roles("y", id_column="id"), {"a": False}),
        ("id", "feature", Roles("y"), {"id": True}),
        ("id", "target", Roles("id"), {}),
        ("a", "predictions", Roles("y", id_column="id", prediction_column="a"), {}),
        ("y", "ignored", None, {}),
    ],
)
def test_edits_in_the_table_of_columns(name, role, roles, used):
    choices = Choices()
    choices.assign(Roles("y", id_column="id"), name, role)
    assert (choices.chosen, choices.used) == (roles, used)


def visits(n=120, **columns):
    """Three rows for each person, with the target in the middle."""
    rng = np.random.default_rng(0)
    table = {"patient_id": np.arange(n) // 3, "cost": rng.normal(size=n), "site": rng.choice(list("AB"), n)}
    return pd.DataFrame(table | {"dose": rng.normal(size=n), "age": rng.integers(20, 80, n)} | columns)


def csv(table):
    return table.to_csv(index=False).encode()


@pytest.fixture
def two_files(open_page):
    def two_files(train, test):
        app = open_page("data", upload="two")
        upload(app, "train", csv(train), "first.csv")
        upload(app, "test", csv(test), "second.csv")
        return app

    return two_files


def test_a_column_that_is_empty_in_the_test_file_is_the_guess(two_files):
    app = two_files(visits(), visits(cost=np.nan))
    assert problem(app).target == "cost"
    assert "swapped" not in texts(app.warning)


@pytest.mark.parametrize("unlabelled", [visits(cost=np.nan), visits().drop(columns="cost")])
def test_swapped_files_are_pointed_out_and_put_right_with_a_click(two_files, unlabelled):
    app = two_files(unlabelled, visits())
    assert 'may be swapped: only the test file has values of "cost"' in texts(app.warning)
    app.button(key="swap").click().run()
    assert (problem(app).target, app.session_state["visit"].source.train.name) == ("cost", "second.csv")
    assert "swapped" not in texts(app.warning)


def test_the_files_in_use_are_shown_after_a_page_change_and_can_be_removed(uploaded):
    app = uploaded.switch_page("pages/method.py").run().switch_page("pages/data.py").run()
    assert "` test.csv ` has 100 rows" in texts(app.markdown)
    assert "test.csv ` has" not in texts(app.button(key="remove test").click().run().markdown)


def test_a_suspected_code_becomes_missing_with_one_click_and_back(two_files):
    table = visits()
    table.loc[:7, "age"] = 999
    app = two_files(table, visits(cost=np.nan))
    app.button(key="Treat 999 as missing").click().run()
    assert problem(app).X["age"].isna().sum() == 8
    app.button(key="Treat 999 as a number again").click().run()
    assert problem(app).X["age"].max() == 999


def test_own_predictions_are_no_feature(two_files):
    mine = np.linspace(0, 1, 120)
    app = two_files(visits(mine=mine), visits(cost=np.nan, mine=mine))
    app.selectbox(key="prediction_column").set_value("mine").run()
    assert "mine" not in problem(app).X
    np.testing.assert_allclose(problem(app).own_predictions[1], mine)


def test_the_class_of_own_probabilities_is_shown_and_can_be_overruled(two_files):
    risk = np.linspace(0, 1, 120)
    table = visits(risk=risk, cost=np.where(risk + np.resize([-0.2, 0.2], 120) > 0.5, "Disease", "Healthy"))
    app = two_files(table, table.drop(columns="cost"))
    app.selectbox(key="prediction_column").set_value("risk").run()
    assert app.selectbox(key="prediction_class").value == problem(app).own_class == "Disease"
    app.selectbox(key="prediction_class").set_value("Healthy").run()
    assert problem(app).own_class == "Healthy"
    assert "the training labels suggest the other" in texts(app.markdown)


def test_a_repeated_id_is_shown_as_the_group_and_can_be_undone(two_files):
    app = two_files(visits(), visits(cost=np.nan))
    assert app.selectbox(key="group_column").value == problem(app).groups.name == "patient_id"
    app.selectbox(key="group_column").set_value("").run()
    assert problem(app).groups is None


def test_taking_out_one_feature_keeps_a_date_with_a_trend(two_files):
    days = pd.date_range("2020-01-01", periods=120, freq="7D")
    table = visits(day=days, cost=np.arange(120) / 10 + visits()["cost"])
    app = two_files(table, table.drop(columns="cost"))
    app.multiselect(key="features").unselect("age").run()
    assert list(problem(app).X) == ["site", "dose", "day"]


def test_choices_stay_for_the_columns_that_new_files_have(two_files):
    app = two_files(visits(), visits())
    app.selectbox(key="target").set_value("dose").run()
    app.selectbox(key="group_column").set_value("age").run()
    app.multiselect(key="features").unselect("site").run()
    upload(app, "train", b"a,b\n" + b"1,2\n3,4\n" * 9)  # the wrong file, on the way
    for slot in ("train", "test"):
        upload(app, slot, csv(visits(height=np.arange(120) % 7)))
    assert (problem(app).target, problem(app).groups.name, list(problem(app).X)) == ("dose", "age", ["cost", "height"])
    upload(app, "train", csv(visits().drop(columns="age")))
    assert (problem(app).target, problem(app).groups.name, list(problem(app).X)) == ("dose", "patient_id", ["cost"])


def test_an_id_that_only_the_test_file_has_labels_the_predictions(two_files):
    app = two_files(visits(), visits(cost=np.nan, ticket=np.arange(120) * 7))
    app.selectbox(key="id_column").set_value("ticket").run()
    assert problem(app).test_ids.tolist() == list(range(0, 840, 7))


@pytest.mark.parametrize("task", ["", "regression", "classification"])
def test_the_id_as_the_target_is_told_that_it_is_an_id(uploaded, task):
    uploaded.selectbox(key="target").set_value(problem(uploaded).test_ids.name).run()
    uploaded.selectbox(key="task").set_value(task).run()
    assert "is an id" in texts(uploaded.error)


def test_a_target_that_leaves_an_unknown_feature_is_told_so(two_files):
    app = two_files(visits(), visits().drop(columns="cost"))
    app.selectbox(key="target").set_value("dose").run()
    assert 'no column "cost" to use as a feature. It does have the target "dose"' in texts(app.error)
    assert '"age"' not in texts(app.error)


def test_an_encoding_can_be_chosen(open_page):
    app = choose(open_page("data"), "one file")
    upload(app, "table", csv(visits().rename(columns={"age": "wiek_łączny"})).decode().encode("cp1250"))
    app.selectbox(key="table encoding").set_value("cp1250").run()
    assert "wiek_łączny" in app.selectbox(key="target").options


def test_every_way_to_use_one_table_keeps_the_group_and_says_what_it_did(open_page):
    table = visits()
    table.loc[:4, "site"] = None
    app = choose(open_page("data"), "one file")
    upload(app, "table", csv(table))
    app.selectbox(key="target").set_value("cost").run()
    assert "is empty in 5 rows" in texts(app.warning)
    app.radio(key="way").set_value("Induced").run()
    assert problem(app).groups.name == "patient_id"
    app.selectbox(key="group_column").set_value("patient_id").run()
    assert not set(problem(app).train_ids) & set(problem(app).test_ids)
    app.radio(key="way").set_value("ForSubgroup").run()
    app.selectbox(key="column").set_value("age").run()
    assert not set(problem(app).train_ids) & set(problem(app).test_ids)
    app.radio(key="way").set_value("ByColumn").run()
    assert problem(app).groups.nunique() < len(problem(app).X)
    assert app.selectbox(key="group_column").value == "patient_id"


@pytest.mark.parametrize("bad", [b"", b"\x89PNG\r\n\x1a\n\x00\x00\x00", b"a,b\n" + b"1,2\n3,4\n" * 9])
def test_a_bad_file_loses_nothing(uploaded, bad):
    app = uploaded
    app.multiselect(key="features").set_value(["age", "bmi"]).run()
    before = problem(app)
    upload(app, "test", bad)
    assert len(app.error) == 1
    assert problem(app) is before
    upload(app, "test", TEST)
    assert not app.error
    assert list(problem(app).X) == ["age", "bmi"]


def test_reading_options_apply(uploaded):
    upload(uploaded, "train", b"1,2\n3,4\n5,6\n")
    assert "has 3 rows" in texts(uploaded.markdown)
    uploaded.number_input(key="train header").set_value(1).run()
    assert "has 2 rows" in texts(uploaded.markdown)


def test_one_table_in_three_ways(open_page):
    app = choose(open_page("data"), "one file")
    upload(app, "table", TRAIN)
    assert (len(problem(app).X), len(problem(app).X_test)) == (TRAIN.count(b",A,"), TRAIN.count(b",B,"))

    app.radio(key="way").set_value("ForSubgroup").run()
    app.selectbox(key="column").set_value("age").run()
    app.slider(key="between").set_value((30.0, 50.0)).run()
    assert problem(app).X_test["age"].between(30, 50).all()
    assert not problem(app).X["age"].between(30, 50).all()

    app.radio(key="way").set_value("Induced").run()
    high = problem(app).y_test.mean()
    app.slider(key="position").set_value(0.1).run()
    assert problem(app).y_test.mean() < high


def test_a_bundled_table_travels_in_the_link_and_says_what_it_cannot_do(open_page):
    app = open_page("data", example="wine", position=0.2)
    assert app.slider(key="position").value == 0.2
    app.selectbox(key="bundled").set_value("breast_cancer").run()
    assert app.query_params == {"example": "breast_cancer"}
    app.radio(key="way").set_value("ByColumn").run()
    assert "Induce a shift instead" in texts(app.error)


def test_cancelling_an_uploads_fit_keeps_the_last_result_under_its_own_name(open_page, monkeypatch):
    def result(app):
        return [each.value for each in (*app.metric, *app.success)], [each.proto.disabled for each in downloads(app)]

    def downloads(app):
        return app.get("download_button")

    app = open_page()
    before = result(app)
    choose(app.switch_page("pages/data.py").run(), "two files")
    upload(app, "train", TRAIN, "mine.csv")
    upload(app, "test", TEST)
    monkeypatch.setattr(JobQueue, "_next", lambda queue: None)  # so that the fit cannot end first
    app.switch_page("pages/fit.py").run().button(key="cancel Fitting").click().run()
    assert result(app) == before
    assert "Example 1" in texts(app.warning)
    assert "mine.csv" not in texts(app.markdown)
