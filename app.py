"""The app: `streamlit run app.py`. Each page is a file in pages/."""

from edrcore.ui.shell import run

run()
