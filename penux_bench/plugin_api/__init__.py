"""What plugins describe, and how they are found."""
