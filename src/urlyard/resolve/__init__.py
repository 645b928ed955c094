"""A run of `resolve`: picking what is due, asking, and storing in batches."""
