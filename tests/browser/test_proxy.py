"""The recipe of docs/serving.md, run as it is written, except for its ports and a certificate of Caddy's own."""

import os
import re
import shlex
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from edrcore.tables.datasets.bundled import sample_files
from tests.browser.harness import (
    EDR_APP,
    ROOT,
    downloaded,
    free_port,
    go_to,
    listening,
    opens_a_session,
    picture,
    serve,
    upload,
)

RECIPE = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/serving.md").read_text("utf-8"), re.DOTALL))
ON_THIS_MACHINE = """{{
    admin off
    local_certs
    skip_install_trust
    auto_https disable_redirects
    default_bind 127.0.0.1
    https_port {port}
    storage file_system {folder}
}}
"""


@pytest.fixture(scope="module")
def hosted(browser, tmp_path_factory):
    """The public address, and the app's own."""
    if not shutil.which("caddy"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Caddy: install it")
    folder, port = tmp_path_factory.mktemp("proxy"), free_port()
    with serve([*EDR_APP, *shlex.split(RECIPE["sh"])[2:]], cwd=folder) as app:
        site = RECIPE["caddyfile"].replace("127.0.0.1:8501", urlsplit(app.url).netloc)
        (folder / "Caddyfile").write_text(ON_THIS_MACHINE.format(port=port, folder=folder) + site)
        with listening(["caddy", "run"], port, folder, XDG_CONFIG_HOME=str(folder), XDG_DATA_HOME=str(folder)):
            yield f"https://class.example.org:{port}", app.url


@pytest.fixture
def student(new_visitor):
    return new_visitor(ignore_https_errors=True)


@pytest.mark.thorough
def test_an_invited_student_follows_a_lesson_uploads_and_downloads(student, hosted):
    public, _ = hosted
    student.goto(f"{public}/join/KEY")
    expect(picture(student)).to_be_visible()
    student.get_by_role("slider").press("Home")
    expect(student).to_have_url(f"{public}/why_weight?example=1&centre=-3.5")
    go_to(student, "Data")
    student.get_by_text("Upload two files").click()
    upload(student, dict(zip(("train.csv", "test.csv"), sample_files(), strict=True)))
    expect(student.get_by_text("Ready:")).to_be_visible()
    student.reload()
    expect(student.get_by_text("Ready:")).to_be_visible()
    cookies = {each["name"]: (each["secure"], each["expires"]) for each in student.context.cookies()}
    assert cookies["edr_class"] == (True, -1)  # it ends with the browser
    go_to(student, "Fit")
    predictions = downloaded(student, re.compile(r"Download the \w+ predictions"))
    assert len(predictions.read_text("utf-8").splitlines()) == 1 + 100


def test_the_proxy_admits_nobody_without_the_invitation(student, hosted):
    public, _ = hosted
    for path in ("why_weight", "join/WRONG", "join/", "_stcore/stream"):
        assert student.goto(f"{public}/{path}").status == 403
    student.context.add_cookies([{"name": "class", "value": "KEY2", "url": public}])
    assert student.goto(public).status == 403


def test_the_app_answers_only_under_the_name_that_it_was_given(hosted):
    assert opens_a_session(hosted[1], "class.example.org")
    assert not opens_a_session(hosted[1], "other.example.org")
