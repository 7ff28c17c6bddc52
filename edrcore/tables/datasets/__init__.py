"""Built-in examples, real tables, and the ways to split one table."""
