"""The lessons, and the studies that compare methods and repeat the papers."""
