"""Time to the first picture, and a control's response, in Chromium and beside an empty Streamlit page's.

python -m benchmarks.responsiveness [--repeats 5]
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from tests.browser.harness import EDR_APP, launch_chromium, serve

EMPTY_PAGE = """
import streamlit as st
st.text(f"Chose {st.radio('Choice', ['one', 'two'])}")
"""
EMPTY_FLAGS = "--server.address=127.0.0.1", "--browser.gatherUsageStats=false", "--server.fileWatcherType=none"
PICTURE = "document.querySelector('.js-plotly-plot .point')"

# Timed in the page, since Playwright's own round trips would swamp a short response.
RESPONSE = """async ([choice, answer]) => {
    const label = [...document.querySelectorAll('label')].find(each => each.textContent.startsWith(choice))
    const start = performance.now()
    label.click()
    while (!document.body.textContent.includes(answer)) await new Promise(requestAnimationFrame)
    return (performance.now() - start) / 1000
}"""


def showing(text):
    return f"document.body.textContent.includes({text!r})"


def visit(browser, url, drawn):
    """A new visitor's page once `drawn` holds, and the time that took."""
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    start = time.perf_counter()
    page.goto(url)
    page.wait_for_function(drawn, timeout=120_000)
    return page, time.perf_counter() - start


def respond(page, choice, answer):
    time.sleep(1)  # a person's pause, in which the page finishes drawing
    return page.evaluate(RESPONSE, [choice, answer])


def measure(browser, command, drawn, there, back, repeats):
    """`there` and `back` are each a choice to click and the text that answers it."""
    start = time.perf_counter()
    with serve(command) as server:
        listening = time.perf_counter() - start
        page, cold = visit(browser, server.url, drawn)
        page.close()
        warm, new, repeated = [], [], []
        for seed in range(1, repeats + 1):
            page, seconds = visit(browser, server.url, drawn)
            warm.append(seconds)
            page.close()
            page, _ = visit(browser, f"{server.url}/?seed={seed}", drawn)
            new.append(respond(page, *there))
            repeated.append(respond(page, *back))
            page.close()
    return {
        "From the command to the first picture": listening + cold,
        "First picture, cold server": cold,
        "First picture, warm server": median(warm),
        "A control that needs a new fit": median(new),
        "A control whose fit is cached": median(repeated),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = launch_chromium(playwright)
        script = Path(folder) / "empty.py"
        script.write_text(EMPTY_PAGE)
        command = sys.executable, "-m", "streamlit", "run", str(script), *EMPTY_FLAGS
        empty = measure(browser, command, showing("Chose one"), ("two", "Chose two"), ("one", "Chose one"), repeats)
        clicks = ("Projection only", "on the projection alone"), ("Automatic", "Final model: automatic")
        ours = measure(browser, EDR_APP, PICTURE, *clicks, repeats)
    print(f"{'Seconds':<40}{'edrcore':>9}{'empty page':>12}")
    for what, seconds in ours.items():
        print(f"{what:<40}{seconds:9.2f}{empty[what]:12.2f}")


if __name__ == "__main__":
    main()
