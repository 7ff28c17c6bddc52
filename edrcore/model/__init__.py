"""What a fit learned: the model, its held-out predictions, its support, and its adaptation to labels."""
