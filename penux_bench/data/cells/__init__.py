"""What a table's cells mean: labels, numbers, dates and gaps."""
