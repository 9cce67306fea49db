"""What the parent does: hand out tasks, keep their results and combine them."""
