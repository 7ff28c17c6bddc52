"""The final models, one to a file."""
