"""Hand a plan's tasks to workers, and keep what they return."""
