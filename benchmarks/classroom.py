"""A class on one server: all open one link, all fit with seeds of their own, and all move the lessons' sliders.

    python -m benchmarks.classroom [--visitors 30] [--rounds 3]

A fit's wait runs from the change of seed to its picture, and some of those pictures are then compared with what a lone
visitor gets from a fresh server. A slider's wait runs to the end of the page.
"""

import argparse
import asyncio
import sys
from contextlib import suppress

import numpy as np
import psutil

from benchmarks.visitor import Visitor
from tests.browser.harness import EDR_APP, serve

LESSONS = "why_weight", "high_dimensions", "find_projection"
MEMORY_LIMIT_MB = 1200
MEMORY = "Most memory held, MB"
N_ALONE = 4


def total(server, measure):
    """Summed over the server and its workers."""
    amount = 0
    for process in server, *server.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            amount += measure(process)
    return amount


def memory_mb(process):
    """Resident memory. A sum counts shared libraries once for each process, so it errs high."""
    return process.memory_info().rss / 1e6


def processor_seconds(process):
    return sum(process.cpu_times()[:2])


def summary(what, waits):
    return {f"{what}: median wait, s": np.median(waits), f"{what}: longest wait, s": max(waits)}


async def fit_together(server, n_visitors, n_rounds, pictures):
    process, visitors, waits = psutil.Process(server.process.pid), [Visitor() for _ in range(n_visitors)], []
    figures = summary("Open one link, cold server", await asyncio.gather(*(each.arrive(server) for each in visitors)))
    before = processor_seconds(process), total(process, processor_seconds)
    for first in range(1, n_rounds * n_visitors + 1, n_visitors):
        seeds = dict(enumerate(visitors, first))
        waits += await asyncio.gather(*(visitor.set_seed(seed) for seed, visitor in seeds.items()))
        pictures |= {seed: visitor.picture for seed, visitor in seeds.items()}
    figures |= summary("Fit at once", waits)
    figures["Processor per fit, server, s"] = (processor_seconds(process) - before[0]) / len(waits)
    figures["Processor per fit, with workers, s"] = (total(process, processor_seconds) - before[1]) / len(waits)
    await asyncio.gather(*(each.leave() for each in visitors))
    return figures


async def slide_together(server, lesson, n_visitors, n_rounds):
    visitors, rng, waits = [Visitor(lesson) for _ in range(n_visitors)], np.random.default_rng(0), []
    await asyncio.gather(*(each.arrive(server) for each in visitors))
    for _ in range(n_rounds):
        waits += await asyncio.gather(*(each.move_slider(rng.random()) for each in visitors))
    await asyncio.gather(*(each.leave() for each in visitors))
    return summary(f"Slide on {lesson}", waits)


async def hold_class(server, n_visitors, n_rounds, pictures):
    readings = []

    async def watch_memory():
        while True:
            readings.append(total(psutil.Process(server.process.pid), memory_mb))
            await asyncio.sleep(0.5)

    watcher = asyncio.create_task(watch_memory())
    figures = await fit_together(server, n_visitors, n_rounds, pictures)
    for lesson in LESSONS:
        figures |= await slide_together(server, lesson, n_visitors, min(n_rounds, 2))
    watcher.cancel()
    return figures | {MEMORY: max(readings)}


async def fit_alone(server, pictures):
    visitor, waits = Visitor(), []
    await visitor.arrive(server)
    for seed in list(pictures)[-N_ALONE:]:
        waits.append(await visitor.set_seed(seed))
        if visitor.picture != pictures[seed]:
            sys.exit(f"The class got another picture for seed {seed} than a lone visitor does.")
    await visitor.leave()
    return {"Fit alone: median wait, s": np.median(waits)}


def measure(n_visitors, n_rounds):
    pictures = {}
    with serve(EDR_APP) as server:
        figures = asyncio.run(hold_class(server, n_visitors, n_rounds, pictures))
    with serve(EDR_APP) as server:
        return figures | asyncio.run(fit_alone(server, pictures))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--visitors", type=int, default=30)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    figures = measure(args.visitors, args.rounds)
    print(f"{args.visitors} visitors")
    for what, value in figures.items():
        print(f"{what:<46}{value:9.2f}")
    return figures[MEMORY] > MEMORY_LIMIT_MB


if __name__ == "__main__":
    sys.exit(main())
