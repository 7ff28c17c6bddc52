"""Labelling test rows: what a visitor has labelled, and the controls that add to it."""
