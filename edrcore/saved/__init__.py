"""The saved analysis: one `.edr` file. docs/saved-analysis.md describes the format."""
