"""One parser for each type of column: what training decided, and how a later column is read by it."""
