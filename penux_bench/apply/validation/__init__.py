"""Scoring locked models on new cohorts."""
