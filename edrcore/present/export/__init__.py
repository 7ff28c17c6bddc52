"""Results as files that the user can keep."""
