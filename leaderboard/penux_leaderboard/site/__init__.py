"""A static site for one or many runs."""
