"""Each figure is defined once, and drawn by Vega: on the page, and as files for a paper."""
