"""The reader's words for a cohort: labels, units, level names and possible ranges."""
