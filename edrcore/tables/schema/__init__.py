"""What each column is: types, roles, doubts and encoding."""
