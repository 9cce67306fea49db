"""Shapley values of the user's columns, against real rows."""
