"""Reading a new table as development was read."""
