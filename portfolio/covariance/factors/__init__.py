"""The estimator `factor`: characteristics, then styles, then daily regressions, then the model."""
