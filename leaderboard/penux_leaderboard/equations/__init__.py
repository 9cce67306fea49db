"""A model as a reader can work it by hand: its equation, its nomogram or its scorecard."""
