import io

import numpy as np
import pandas as pd
import pytest

from edrcore import EDRRegressor
from edrcore.ui.labelling.store import LABELS
from edrcore.ui.runtime.jobs import JobQueue
from tests.pages.conftest import downloads, texts, upload


def kept(app):
    (labels,) = (each for each in app.session_state["browser"].get(LABELS).values() if each.rows)
    return labels


@pytest.fixture
def with_files(open_page, settle):
    """Two files in which the test rows cost 10 more. The labels of the rows `known` are in the test file."""

    def with_files(known=lambda test: test.index < 0):
        rng = np.random.default_rng(0)
        train, test = (pd.DataFrame(rng.normal(0, 1, (n, 2)).round(2), columns=["a", "b"]) for n in (60, 120))
        train["price"] = 20 + 3 * train["a"] + rng.normal(0, 0.3, 60)
        test["price"] = (30 + 3 * test["a"]).where(known(test))
        test.loc[4, "a"] = 90
        app = open_page("data", upload="two", restarts=1)
        for slot, table in ("train", train), ("test", test):
            upload(app, slot, table.to_csv(index=False).encode(), f"{slot}.csv")
        return settle(app.switch_page("pages/predictions.py"))

    return with_files


def test_revealed_labels_catch_and_mend_a_changed_rule_for_one_visitor_only(open_page, settle):
    app = open_page("predictions", example="changed-rule")
    real = app.session_state["visit"].drawn[1].y_test.to_numpy()

    def error():
        return np.abs(app.dataframe[0].value["1"] - real).drop(list(kept(app).rows)).mean()

    before = np.abs(
        EDRRegressor()
        .fit((drawn := app.session_state["visit"].drawn[1]).X, drawn.y, drawn.X_test)
        .predict(drawn.X_test)
        - real
    ).mean()
    assert "Download the adapted predictions" not in downloads(app)
    settle(app.button(key="use own labels").click().run())
    assert "The rule has changed" in texts(app.warning)
    assert "Without labels we would have advised the reweighted" in texts(app.warning)
    assert "Download the adapted predictions" in downloads(app)
    assert len(app.get("plotly_chart")) == 1
    app.query_params["tab"] = "rows"
    app.run()
    assert error() < before / 2
    assert "adapted" not in " ".join(downloads(open_page("predictions", example="changed-rule")))

    first = kept(app).rows
    app.menu_button(key="more rows").click(10).run()
    assert kept(app).rows[:30] == first
    assert "30 of these 40 rows" in texts(app.markdown)
    settle(app.button(key="clear labels").click().run())
    assert "adapted" not in " ".join(downloads(app))
    settle(app.button(key=f"Undo {kept(app).edition}").click().run())
    assert "30 of these 40 rows" in texts(app.markdown)
    assert "Download the adapted predictions" in downloads(app)


def test_a_partly_labelled_file_is_used_only_when_asked_and_an_unfair_sample_is_doubted(with_files, settle):
    app = with_files(lambda test: test["a"] > 0.5)
    assert "adapted" not in " ".join(downloads(app))
    n_known = app.session_state["visit"].drawn[1].y_test.count()
    assert app.button(key="use own labels").label == f"Use the {n_known} labels in the test file"
    settle(app.button(key="use own labels").click().run())
    assert f"Going by {n_known} labelled test rows" in texts(app.success, app.warning, app.info)
    assert "do not look like a fair sample" in texts(app.warning)


def test_sheets_add_up_bad_ones_lose_nothing_and_labels_outlast_other_features(with_files, settle):
    app = with_files()
    app.toggle[-1].set_value(True).run()
    support = dict(app.dataframe[0].value.iloc[:, [0, -1]].to_numpy())
    assert support[5] == "no: a"
    assert "yes" not in support.values()

    upload(app, "sheet", b"row,price\n1,31\n2,\n3,dear\n999,30\n6,29\n6,28\n7,30\n")
    assert kept(app).values == {0: 31, 6: 30}
    assert [warning.value.split()[:2] for warning in app.warning[-3:]] == [["Row", "3"], ["Row", "999"], ["Row", "6"]]
    upload(app, "sheet", b"row,cost\n1,2\n")
    assert "no column" in texts(app.error)
    upload(app, "sheet", b"row;price\n8;30,125\n")
    next(button for button in app.button if button.label == "Decimal comma").click().run()
    workbook = io.BytesIO()
    pd.DataFrame({"price": [27.5, None, 33, 32], "row": [10, 1, 9, 7]}).to_excel(workbook, index=False)
    upload(app, "sheet", workbook.getvalue(), "sheet.xlsx")
    assert not app.error
    assert "gave 3 labels, of which 1 replaced another" in texts(app.markdown)
    assert kept(app).values == {0: 31, 6: 32, 7: 30.125, 8: 33, 9: 27.5}

    app.switch_page("pages/data.py").run().multiselect(key="features").set_value(["a"]).run()
    settle(app.switch_page("pages/predictions.py"))
    assert "Going by 5 labelled test rows" in texts(app.success, app.warning, app.info)

    app.query_params.update(example="1", size="120")
    assert "0 of these 30 rows" in texts(settle(app).markdown)
    assert "You gave 5 labels for earlier data" in texts(app.info)
    assert "Download the earlier labels" in downloads(app)


def test_classes_show_their_probabilities_and_take_labels(open_page, settle):
    app = open_page("predictions", example="wine", restarts=1, class_metric="brier")
    np.testing.assert_allclose(app.dataframe[0].value.iloc[:, -3:].sum(axis=1), 100)
    settle(app.button(key="use own labels").click().run())
    box = app.text_input[0]
    other = next(option for option in box.placeholder.split(" / ") if option != box.value)
    settle(box.set_value(other.upper()).run())
    assert kept(app).values[kept(app).rows[0]] == other
    assert "Brier score" in texts(app.success, app.warning, app.info)


def test_the_download_is_marked_stale_until_the_correction_has_the_labels(open_page, settle, monkeypatch):
    app = open_page("predictions", size=60, restarts=1)
    with monkeypatch.context() as patch:
        patch.setattr(JobQueue, "_next", lambda queue: None)
        app.button(key="use own labels").click().run()
        assert downloads(app)[0].startswith("Download stale")
    assert downloads(settle(app))[0].startswith("Download the")
