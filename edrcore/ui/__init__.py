"""What a page calls. A page is a file in pages/, listed in `shell.PAGES`, that starts with:

    from edrcore import ui

    ui.begin("The page's title")

The visitor's choices, which survive page changes and are mirrored in the address:
    current_problem(), current_settings()    the one seed is `current_settings().random_state`
    current_source()                         the recipe (see `sources`): `.draw(seed)` gives another replicate
                                             if `.random`; `.title` needs `plain`
    current_fit()                            the fit alone, as an `Outcome`, for a page that draws it before the report
    current_analysis()                       the fit with its report and rows, in the chosen measure and with the
                                             visitor's labels; None while its progress or error is shown in that place.
                                             For a stale fit, give the fit and its `outcome.data`
    current_measure(), measure_choice()      the measure of error that all pages share, and its control
    data_line()                              one line on the current data, with a link to change it

What a visitor gives, if no link holds it, is declared as a `Kept` (runtime/kept.py) and then outlasts a restart.

Anything slower than a tenth of a second. Each shows the wait, progress, Cancel and any error where it is called, and
returns an `Outcome` with `.value` (the result, the partial result or None), `.complete` and `.previous`:
    background("Checking", key, partial(function, ...))    calls function(..., progress=...) in a worker process
    background_plan("Comparing", key, lambda: plan)        runs a `Plan` task by task
    The current data is always part of the key, unless `uses_data=False`. Results are shared: never change one.

While new work runs, and after it fails or is cancelled, a page can keep the last result whole, as pages/fit.py does:
    outcome.latest, outcome.stale, outcome.data            the value or else the previous one, and the data behind it
    background(..., data=outcome.data)                     work that builds on `latest`, such as its verdict
    data_line(source, problem), show_stale(source)         its own name; the source is `outcome.data.source`

Controls that live in the link, where a bad value falls back with a notice:
    linked_slider("shift", "Test centre", -2.0, 2.0, 1.0, step=0.1)
    linked_choice("case", "Case", ["a", "b"], "a", format_func=...)
    linked_view("view", "View", {"a": "First view", "b": "Second view"})
    linked_tabs("tab", {"a": "First tab", "b": "Second tab"})    gives the open tab's key and its container
    linked_toggle("truth", "Show the truth")
    set_linked(step=3, axis=None)    from a callback: a Next button, or a change that outdates another control
    seed_input()

Going elsewhere. Never call `st.switch_page`, which leaves a false entry in the browser's history:
    link_to("diagnostics", "See why")
    link_to("when_it_misleads", "A tie", case="tie")    sets that page's linked controls
    open_button("Open in Fit", ExampleSource("2"), Settings(lam=0.0), page="fit")

Showing things. Streamlit reads Markdown in labels, so pass every name or value from a table through `plain`:
    plain(text), show_error(error), show_warning(text), show_notes(notes), show_chart(figure)
    show_chart_of(loadings_figure, analysis)    builds the figure once for each result, and not at every rerun
    end_first_screen()                          before the charts and tables that lie below the fold

Use Material icons (":material/name:"), which come with Streamlit. tests/pages/conftest.py opens a page in AppTest,
and tests/browser/conftest.py in Chromium.
"""

from edrcore.ui.charts import end_first_screen, show_chart, show_chart_of
from edrcore.ui.controls import (
    linked_choice,
    linked_slider,
    linked_tabs,
    linked_toggle,
    linked_view,
    seed_input,
    set_linked,
)
from edrcore.ui.panels.analysis import current_analysis, current_fit, current_measure, measure_choice, rule_choice
from edrcore.ui.runtime.state import current_problem, current_settings, current_source
from edrcore.ui.runtime.waiting import Outcome, background, background_plan
from edrcore.ui.shell import begin, data_line, link_to, open_button, show_stale
from edrcore.ui.text import plain, show_error, show_notes, show_warning

__all__ = [
    "Outcome",
    "background",
    "background_plan",
    "begin",
    "current_analysis",
    "current_fit",
    "current_measure",
    "current_problem",
    "current_settings",
    "current_source",
    "data_line",
    "end_first_screen",
    "link_to",
    "linked_choice",
    "linked_slider",
    "linked_tabs",
    "linked_toggle",
    "linked_view",
    "measure_choice",
    "open_button",
    "plain",
    "rule_choice",
    "seed_input",
    "set_linked",
    "show_chart",
    "show_chart_of",
    "show_error",
    "show_notes",
    "show_stale",
    "show_warning",
]
