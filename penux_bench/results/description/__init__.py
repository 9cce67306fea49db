"""The cohort as a paper describes it: baseline table, single predictors, risk ratios."""
