"""Development beside new cohorts: a validation's page, and a run's named hold-outs."""
