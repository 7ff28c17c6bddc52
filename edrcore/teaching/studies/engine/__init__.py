"""Runs seeded plans: replicates, trials and their scores."""
