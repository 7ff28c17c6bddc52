"""Time to the first picture in Chromium, beside a Streamlit page that draws one ready-made Plotly chart.

    python -m benchmarks.responsiveness [--repeats 3]

Each repeat starts every server afresh, in turn, and the figures are medians. Every visit has an empty browser cache.
"""

import argparse
import json
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from tests.browser.harness import EDR_APP, ROOT, launch_chromium, serve

ONE_CHART = """
import json, pathlib
import streamlit as st

seed = st.number_input("Seed", 0)
st.plotly_chart(json.loads(pathlib.Path(f"chart{seed}.json").read_text()))
"""
FLAGS = "--server.address=127.0.0.1", "--browser.gatherUsageStats=false", "--server.fileWatcherType=none"
STREAMLIT_RUN = sys.executable, "-m", "streamlit", "run", "app.py"
POINT = "document.querySelector('.js-plotly-plot .point')?.getAttribute('transform')"
PAUSE = 1.5  # seconds, in which the page finishes drawing
WARMING = 15  # seconds, in which the app's workers start
WARM_VISITS = 4


def write_one_chart(folder):
    (folder / "app.py").write_text(ONE_CHART)
    for seed in 0, 1:
        x, y = np.random.default_rng(seed).normal(size=(2, 400)).tolist()
        chart = {"data": [{"type": "scatter", "mode": "markers", "x": x, "y": y}]}
        (folder / f"chart{seed}.json").write_text(json.dumps(chart))


def until_picture_changes(page, action):
    before, start = page.evaluate(POINT), time.perf_counter()
    action()
    page.wait_for_function(f"before => ({POINT} ?? before) != before", arg=before, timeout=120_000)
    seconds = time.perf_counter() - start
    time.sleep(PAUSE)
    return seconds


def visit(browser, server, new_seed=False):
    """The seconds to the first picture and, if asked, from a new seed to the next."""
    with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
        first = until_picture_changes(page, lambda: page.goto(server.url))
        if not new_seed:
            return [first]
        seed = page.get_by_role("spinbutton", name="Seed")
        seed.fill("1")
        return [first, until_picture_changes(page, lambda: seed.press("Enter"))]


def measure(browser, apps):
    """Each figure's seconds, as (visits, apps). Warm visits take turns, so that a slow spell hits the apps alike."""
    with ExitStack() as running:
        servers, starts = [], []
        for command, folder in apps:
            start = time.perf_counter()
            servers.append(running.enter_context(serve(command, folder)))
            starts.append([time.perf_counter() - start, *visit(browser, servers[-1])])
        time.sleep(WARMING)
        warm = [[visit(browser, server, new_seed=turn == 0) for server in servers] for turn in range(WARM_VISITS)]
    return {
        "From the command to the first picture": [[sum(each) for each in starts]],
        "First picture, cold server": [[each[1] for each in starts]],
        "First picture, warm server": [[each[0] for each in turn] for turn in warm],
        "A new seed's picture": [[each[1] for each in warm[0]]],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = launch_chromium(playwright)
        write_one_chart(Path(folder))
        apps = {"one chart": ((*STREAMLIT_RUN, *FLAGS), folder), "edrcore": (EDR_APP, ROOT)}
        runs = [measure(browser, apps.values()) for _ in range(args.repeats)]
    print(f"{'Seconds, and times one chart':<40}" + "".join(f"{name:>14}" for name in apps))
    for what in runs[0]:
        seconds = np.median([each for run in runs for each in run[what]], axis=0)
        print(f"{what:<40}" + "".join(f"{f'{each:.2f} ({each / seconds[0]:.2f})':>14}" for each in seconds))


if __name__ == "__main__":
    main()
