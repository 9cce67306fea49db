"""A run's locked models on new patients."""
