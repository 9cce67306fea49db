"""Several cohorts in one command."""
