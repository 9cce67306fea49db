"""The experiment and its parts. Nothing here reads a cohort."""
