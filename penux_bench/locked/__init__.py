"""The models that a run locks: storing them, predicting with them and validating them."""
