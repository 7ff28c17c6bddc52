"""The ways of fitting, on encoded rows: the search for a projection, the weights and the learners."""
