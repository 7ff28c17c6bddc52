import pytest

from edrcore.data.datasets.bundled import sample_files
from edrcore.data.schema.roles import Roles
from edrcore.ui.data_page.columns import _edit

TRAIN, TEST = sample_files()


def texts(elements):
    return " ".join(element.value for element in elements)


def problem(app):
    return app.session_state["visit"].drawn[1]


def choose(app, origin):
    return app.button_group(key="origin").set_value(origin).run()


def upload(app, slot, content, name="file.csv"):
    app.file_uploader(key=f"{slot} file").set_value((name, content, "text/csv")).run()
    assert not app.exception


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
    assert app.query_params == {"example": "own"}
    settle(app.switch_page("pages/fit.py"))
    predictions = app.dataframe[-1].value
    assert list(predictions.columns) == ["patient_id", "prediction", "unweighted prediction"]
    assert len(predictions) == TEST.count(b"\n") - 1
    assert app.session_state["slot Fitting"].job.key is None  # never in the shared cache
    settle(app.switch_page("pages/data.py"))
    assert "train.csv" in texts(app.markdown)
    assert "Ready" in texts(app.markdown)


def test_another_visitor_sees_none_of_it(uploaded, open_page):
    other = choose(open_page("data", **uploaded.query_params), "two files")
    assert "train.csv" not in texts(other.markdown)
    assert problem(other).target == "y"


def test_roles_can_be_changed(uploaded):
    app = uploaded
    app.multiselect(key="features").set_value(["age", "sex", "bmi"]).run()
    app.selectbox(key="target").set_value("sex").run()
    assert (problem(app).task, list(problem(app).X)) == ("classification", ["age", "bmi"])
    app.selectbox(key="task").set_value("regression").run()
    assert "regression needs numbers" in texts(app.error)
    assert problem(app).task == "classification"


def test_edits_in_the_table_of_columns():
    roles = Roles("y", id_column="id")
    assert _edit("a", {"Type": "category"}, roles, ["a"]) == {"types": (("a", "category"),)}
    assert _edit("a", {"Role": "ignored"}, roles, ["a", "b"]) == {"features": ["b"], "id_column": "id"}
    assert _edit("id", {"Role": "feature"}, roles, ["a"]) == {"features": ["a", "id"], "id_column": None}
    assert _edit("y", {"Role": "ignored"}, roles, ["a"]) == {}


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

    app.radio(key="way").set_value("Learn for a subgroup").run()
    app.selectbox(key="column").set_value("age").run()
    app.slider(key="between").set_value((30.0, 50.0)).run()
    assert problem(app).X_test["age"].between(30, 50).all()
    assert not problem(app).X["age"].between(30, 50).all()

    app.radio(key="way").set_value("Induce a shift").run()
    high = problem(app).y_test.mean()
    app.slider(key="position").set_value(0.1).run()
    assert problem(app).y_test.mean() < high


def test_a_bundled_table_travels_in_the_link_and_says_what_it_cannot_do(open_page):
    app = open_page("data", example="wine", position=0.2)
    assert app.slider(key="position").value == 0.2
    app.selectbox(key="bundled").set_value("breast_cancer").run()
    assert app.query_params == {"example": "breast_cancer"}
    app.radio(key="way").set_value("Split by a column").run()
    assert "Induce a shift instead" in texts(app.error)
