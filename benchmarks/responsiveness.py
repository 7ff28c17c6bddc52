"""Time to the first picture in Chromium, beside a Streamlit page that draws one ready-made Plotly chart.

    python -m benchmarks.responsiveness [--repeats 3]

Each repeat starts every server afresh, in turn, and the figures are medians. Every visit has an empty browser cache.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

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


def measure(browser, command, folder, warming=WARMING):
    start = time.perf_counter()
    with serve(command, folder) as server:
        listening = time.perf_counter() - start
        with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
            cold = until_picture_changes(page, lambda: page.goto(server.url))
        time.sleep(warming)
        with browser.new_page(viewport={"width": 1366, "height": 768}) as page:
            warm = until_picture_changes(page, lambda: page.goto(server.url))
            seed = page.get_by_role("spinbutton", name="Seed")
            seed.fill("1")
            new = until_picture_changes(page, lambda: seed.press("Enter"))
    return {
        "From the command to the first picture": listening + cold,
        "First picture, cold server": cold,
        "First picture, warm server": warm,
        "A new seed's picture": new,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = launch_chromium(playwright)
        write_one_chart(Path(folder))
        apps = {"one chart": ((*STREAMLIT_RUN, *FLAGS), folder, 0), "edrcore": (EDR_APP, ROOT)}
        runs = [{name: measure(browser, *app) for name, app in apps.items()} for _ in range(args.repeats)]
    print(f"{'Seconds, and times one chart':<40}" + "".join(f"{name:>14}" for name in apps))
    for what in runs[0]["edrcore"]:
        seconds = [median(run[name][what] for run in runs) for name in apps]
        print(f"{what:<40}" + "".join(f"{f'{each:.2f} ({each / seconds[0]:.2f})':>14}" for each in seconds))


if __name__ == "__main__":
    main()
