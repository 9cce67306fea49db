"""One training set's work: prepare, tune, fit, calibrate, blend and explain."""
