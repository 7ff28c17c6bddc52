"""The app: `streamlit run app.py`. Each page is a file in pages/."""

from pathlib import Path

import streamlit as st

# The browser needs a second to load Plotly, and Streamlit starts that only when the first chart arrives. Starting it
# here lets it overlap with the import below, and with the first fit.
plotly = [path.name for path in Path(st.__file__).parent.glob("static/static/js/PlotlyChart.*.js")]
load = "file => import(new URL(file, document.querySelector('script[type=module]').src))"
st.html(f"<span id='preload'></span><script>{plotly}.forEach({load})</script>", unsafe_allow_javascript=True)

from edrcore.ui.shell import run  # noqa: E402

run()
