"""Method comparison and the two papers' experiments."""
