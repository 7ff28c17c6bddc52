"""Figures on a page."""

import plotly.graph_objects as go
import streamlit as st


def show_chart(figure: go.Figure, key: str | None = None) -> None:
    """Plotly's toolbar keeps only "save as picture" and "reset", since the rest covers the legend or leaves the app."""
    st.plotly_chart(figure, key=key, config={"displaylogo": False, "modeBarButtons": [["toImage", "resetScale2d"]]})
