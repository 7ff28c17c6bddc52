"""Data and settings as the parameters of a link, and back. The names here are public: docs/app.md lists them."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, get_args

from edrcore.assess.metrics import METRICS, Metric
from edrcore.methods.registry import LEARNERS, Refit, inapplicable
from edrcore.methods.solver.search import Starts
from edrcore.methods.target import RegressionLoss
from edrcore.results import Settings
from edrcore.tables.datasets.bundled import BUNDLED
from edrcore.tables.datasets.examples import EXAMPLES
from edrcore.tables.datasets.sources import ExampleSource, Induced, OneTable, Source, bundled_source
from edrcore.tables.limits import MAX_CLASSES
from edrcore.tables.names import quote
from edrcore.tables.problem import Task

OWN = "own"  # the value of `example` for data that a link cannot carry


@dataclass(frozen=True)
class Parameter:
    """One of `options`, or a number within `bounds`: a whole number if the bounds are."""

    name: str
    default: Any
    bounds: tuple[float, float] | None = None
    options: Sequence[Any] = ()

    def read(self, link: Mapping[str, str], notices: list[str]) -> Any:
        """The link's value. A bad one gives the default, and adds a notice."""
        if self.name not in link:
            return self.default
        text = link[self.name]
        for option in self.options:
            if text == as_text(option):
                return option
        allowed = [as_text(option) for option in self.options if option != OWN]
        if self.bounds is not None:
            low, high = self.bounds
            with suppress(ValueError):
                if low <= (number := type(low)(text)) <= high:
                    return number
            end = "up" if high == math.inf else f"to {as_text(high)}"
            allowed.append(f"a {'whole ' * isinstance(low, int)}number from {as_text(low)} {end}")
        notices.append(
            f"The link gives {self.name} as {quote(text)}, so {as_text(self.default)} is used instead. "
            f"It can be {', '.join(allowed[:-1])}{' or ' * (len(allowed) > 1)}{allowed[-1]}."
        )
        return self.default

    def write(self, value: Any) -> dict[str, str]:
        return {} if value == self.default else {self.name: as_text(value)}


def as_text(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float | bool) else str(value)


# Each is keyed by the field that it fills.
EXAMPLE = Parameter("example", ExampleSource.name, options=(*EXAMPLES, *BUNDLED, OWN))
SAMPLE = {
    "size": Parameter("size", ExampleSource.size, (20, 5000)),
    "noise": Parameter("noise", ExampleSource.noise, (0.0, 1.0)),
}
SHIFT = {
    "position": Parameter("position", Induced.position, (0.0, 1.0)),
    "strength": Parameter("strength", Induced.strength, (0.0, 2.0)),
}
SETTINGS = {
    "random_state": Parameter("seed", Settings.random_state, (0, 2**32 - 1)),
    "n_components": Parameter("k", Settings.n_components, (1, 5000)),
    "lam": Parameter("lam", Settings.lam, (0.0, 1000.0), ("cv",)),
    "n_restarts": Parameter("restarts", Settings.n_restarts, (1, 50)),
    "refit": Parameter("refit", Settings.refit, options=get_args(Refit)),
    "loss": Parameter("loss", Settings.loss, options=get_args(RegressionLoss)),
    "starts": Parameter("starts", Settings.starts, options=get_args(Starts)),
    "learner": Parameter("learner", Settings.learner, options=tuple(LEARNERS)),
    "same_rule": Parameter("same_rule", Settings.same_rule, options=(False, True)),
    "threshold": Parameter("threshold", Settings.threshold, (0.0, 1.0)),
    "flagged_class": Parameter("flagged_class", Settings.flagged_class, (0, MAX_CLASSES)),
}
# Each task has its own parameter, so that a change of data is not taken for a bad link.
MEASURES: dict[Task, Parameter] = {
    task: Parameter("metric" if task == "regression" else "class_metric", metrics[0], options=metrics)
    for task, metrics in METRICS.items()
}
SHARED_NAMES = frozenset(
    each.name for each in (EXAMPLE, *SAMPLE.values(), *SHIFT.values(), *SETTINGS.values(), *MEASURES.values())
)


def read_link(link: Mapping[str, str], notices: list[str]) -> tuple[Source | None, Settings]:
    """The source is None for data that the link could not carry."""

    def read(parameters: Mapping[str, Parameter]) -> dict[str, Any]:
        return {field: parameter.read(link, notices) for field, parameter in parameters.items()}

    name = EXAMPLE.read(link, notices)
    source: Source | None = None
    if name in EXAMPLES:
        source = ExampleSource(name, **read(SAMPLE))
    elif name in BUNDLED:
        source = bundled_source(name, Induced(**read(SHIFT)))
    given = Settings(**read(SETTINGS))
    settings = applicable(given)
    notices += [
        f"The link gives {field}, which applies to the linear learner only, so it is left out."
        for field in ("refit", "loss")
        if getattr(given, field) != getattr(settings, field)
    ]
    return source, settings


def applicable(settings: Settings) -> Settings:
    """Without the settings that its learner does not have, which the library would refuse."""
    unusable = inapplicable(settings.learner, settings.refit, settings.loss)
    return replace(settings, **{field: SETTINGS[field].default for field in unusable})


def write_link(source: Source, settings: Settings) -> dict[str, str]:
    """Defaults are left out, except for the example: an empty link means "keep what I had"."""
    if isinstance(source, ExampleSource):
        link = {EXAMPLE.name: source.name} | _write(SAMPLE, source)
    elif isinstance(source, OneTable) and travels(source):
        link = {EXAMPLE.name: source.table.key} | _write(SHIFT, source.split)
    else:
        link = {EXAMPLE.name: OWN}
    return link | _write(SETTINGS, settings)


def read_measures(link: Mapping[str, str], notices: list[str]) -> dict[Task, Metric]:
    return {task: parameter.read(link, notices) for task, parameter in MEASURES.items()}


def write_measures(measures: Mapping[Task, Metric]) -> dict[str, str]:
    return {name: text for task, metric in measures.items() for name, text in MEASURES[task].write(metric).items()}


def travels(source: Source) -> bool:
    """Whether a link can carry it: an example, or a bundled table with its usual columns and an induced shift."""
    if isinstance(source, OneTable) and not source.private and isinstance(source.split, Induced):
        return source == bundled_source(source.table.key, source.split)
    return isinstance(source, ExampleSource)


def _write(parameters: Mapping[str, Parameter], holder: object) -> dict[str, str]:
    link: dict[str, str] = {}
    for field, parameter in parameters.items():
        link |= parameter.write(getattr(holder, field))
    return link
