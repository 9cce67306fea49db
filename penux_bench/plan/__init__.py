"""From a cohort and settings to splits and pipelines."""
