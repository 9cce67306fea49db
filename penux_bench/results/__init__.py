"""From the workers' results to tables, and the run folder that holds them."""
