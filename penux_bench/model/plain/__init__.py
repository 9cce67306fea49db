"""A fitted pipeline as plain numbers, which need no pickle and no library to give a risk."""
