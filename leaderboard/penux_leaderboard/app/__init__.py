"""The calculator for one patient."""
