"""How a model will do on some rows: each figure with its range, the shift, and the one piece of advice."""
