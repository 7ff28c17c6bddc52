"""Label-free checks of a fit, which end in a verdict."""
