"""Checking later files against an analysis."""
