"""A patient's risk, its range and its reasons."""
