"""Each module here has `sections(run)`, which yields its sections of the page, or none."""
