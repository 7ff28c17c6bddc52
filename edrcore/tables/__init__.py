"""Tables in: reading, column roles, encoding, the built-in data and ways to split one table."""
