import pytest
from hypothesis import given
from hypothesis import strategies as st

from edrcore.results import Settings
from edrcore.tables.datasets.sources import ByColumn, ExampleSource, Induced, OneTable, bundled_source, bundled_table
from edrcore.tables.schema.roles import Roles
from edrcore.ui.runtime.links import SHARED_NAMES, read_link, write_link


@pytest.mark.parametrize(
    ("link", "source", "settings"),
    [
        ({"example": "1"}, ExampleSource(), Settings()),
        (
            {"example": "2", "size": "80", "noise": "0.25", "seed": "4000000000", "k": "2", "lam": "cv"},
            ExampleSource("2", 80, 0.25),
            Settings(2, "cv", random_state=4_000_000_000),
        ),
        (
            {"example": "wine", "position": "0.2", "strength": "0.5", "lam": "0", "restarts": "17"}
            | {"refit": "projected", "loss": "huber", "starts": "random"},
            bundled_source("wine", Induced(0.2, 0.5)),
            Settings(1, 0.0, 17, "projected", "huber", "random"),
        ),
        ({"example": "1", "learner": "flexible"}, ExampleSource(), Settings(learner="flexible")),
    ],
)
def test_published_links_keep_their_meaning(link, source, settings):
    notices = []
    assert read_link(link, notices) == (source, settings)
    assert write_link(source, settings) == link
    assert notices == []


@pytest.mark.parametrize("text", ["", "nan", "inf", "-1", "1e99", "two"])
@pytest.mark.parametrize("name", ["example", "size", "noise", "seed", "k", "lam", "refit", "learner"])
def test_a_bad_value_falls_back_with_a_notice(name, text):
    notices = []
    assert read_link({name: text, "restarts": "2"}, notices) == (ExampleSource(), Settings(n_restarts=2))
    assert len(notices) == 1
    assert name in notices[0]


@given(st.dictionaries(st.sampled_from(sorted(SHARED_NAMES)), st.text() | st.integers(0, 60).map(str)))
def test_any_link_settles_on_one_that_needs_no_notice(link):
    state, notices = read_link(link, []), []
    assert read_link(write_link(*state), notices) == state
    assert notices == []


def test_chosen_columns_stay_out_of_the_link():
    source = OneTable(bundled_table("diabetes"), Roles("bmi"), ByColumn("sex", ("1",)))
    assert write_link(source, Settings()) == {"example": "own"}


def test_a_setting_that_the_learner_lacks_is_left_out_with_a_notice():
    notices = []
    assert read_link({"learner": "flexible", "loss": "huber"}, notices)[1] == Settings(learner="flexible")
    assert len(notices) == 1
    assert "loss" in notices[0]
