"""Links that release 0.1.0 wrote. Each opens its page with every parameter taken as given."""

from urllib.parse import parse_qsl

import pytest

LINKS = (
    "fit?example=2&size=60&noise=0.2&seed=3&k=2&lam=0.3&restarts=2&refit=all&loss=huber&starts=random",
    "data?example=diabetes&position=0.2&strength=0.5",
    "diagnostics?example=no-overlap&size=40",
    "compare?example=changed-rule&size=30&view=lam&metric=squared&score=estimate",
    "validation?example=no-shift&spread=2&imputer=wrong",
    "studies?example=1&study=dimensions",
    "why_weight?example=1&centre=-1",
    "high_dimensions?example=1&irrelevant=10",
    "find_projection?example=1&angle=80&price=0.5",
    "when_it_misleads?example=1&case=few-restarts",
    "method?example=1",
)


@pytest.mark.parametrize("link", LINKS)
def test_a_released_link_opens_as_written(visit, link):
    page, _, query = link.partition("?")
    app = visit(page, **dict(parse_qsl(query))).run()
    assert not app.exception
    assert not [each.value for each in (*app.warning, *app.info) if "The link gives" in each.value]
    kept = {name: value if isinstance(value, str) else value[0] for name, value in app.query_params.items()}
    assert kept.items() >= set(parse_qsl(query))
    for button in app.button:
        if str(button.key).startswith("cancel "):  # or the work would hold up later tests
            button.click().run()
