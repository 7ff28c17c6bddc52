"""The numbers that every fit works on: encoded rows, the coded target and its loss."""
