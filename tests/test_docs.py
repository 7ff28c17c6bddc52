import doctest
import inspect
import re
from pathlib import Path

import pytest

import edrcore

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if python_blocks(page)], ids=lambda page: page.name)
def test_the_examples_run_on_public_names(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(python_blocks(page))
    assert "from edrcore." not in code
    exec(compile(code, page.name, "exec"), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / path if path else page
        assert linked.exists()
        assert not anchor or anchor in anchors(linked)


@pytest.mark.parametrize("name", edrcore.__all__)
def test_every_public_name_has_an_example_that_runs_and_names_each_parameter(name):
    public = getattr(edrcore, name)
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(public), {}, name, None, None)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted
    assert not outcome.failed
    if not (
        isinstance(public, type) and issubclass(public, Exception | str | edrcore.Analysis)
    ):  # never built by users
        assert all(parameter in public.__doc__ for parameter in inspect.signature(public).parameters)
