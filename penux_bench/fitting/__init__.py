"""What a worker does: prepare, tune, fit and explain."""
