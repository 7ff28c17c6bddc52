"""The joint search for a projection, its weights and its model."""
