"""What a page calls. A page is a file in pages/, listed in `shell.PAGES`, that starts with `ui.begin(title)`.

- The visitor's data and settings outlast page changes, and the address mirrors them. So does each `linked_` control,
  where a bad value falls back with a notice. What no link can hold is declared as a `Kept` (runtime/kept.py).
- Anything slower than a tenth of a second goes through `background` or `background_plan`, which show the wait, Cancel
  and any error where they are called. Their results are shared between visitors, so never change one.
- Go elsewhere by `link_to` or `open_button`. `st.switch_page` leaves a false entry in the browser's history.
- Streamlit reads Markdown in labels, so pass every name or value from a table through `plain`.
- A browser draws all the charts that it is sent before it shows one. Put those below the first screen in `show_tabs`.
- Use Material icons (":material/name:"), which come with Streamlit.

tests/pages/conftest.py opens a page in AppTest, and tests/browser/conftest.py in Chromium.
"""

from edrcore.ui.charts import show_chart, show_chart_of
from edrcore.ui.controls import linked_choice, linked_slider, linked_toggle, linked_view, seed_input, show_tabs
from edrcore.ui.panels.analysis import current_analysis, current_fit, measure_choice
from edrcore.ui.runtime.state import current_problem, current_settings, current_source
from edrcore.ui.runtime.waiting import background, background_plan
from edrcore.ui.shell import begin, data_line, link_to, open_button, show_stale
from edrcore.ui.text import plain, show_notes
