"""Density-ratio estimators, one to a file."""
