"""The parts that the analysis pages are made of."""
