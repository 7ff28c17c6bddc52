"""Fits several methods side by side and scores them, as seeded tasks."""
