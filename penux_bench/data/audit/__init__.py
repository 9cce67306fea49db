"""Which columns may predict, which rows are one patient, and what would flatter a score."""
