"""Loading locked models, and fitting them again."""
