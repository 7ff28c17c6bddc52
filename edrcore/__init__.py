"""Learning under covariate shift with importance weights estimated on a learned projection."""

__version__ = "0.1.0"
