"""A few labelled test rows: which to ask for, what they measure, and the correction that they allow."""
