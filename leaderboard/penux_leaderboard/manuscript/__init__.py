"""What a paper needs: a methods paragraph, its tables, and a reporting checklist."""
