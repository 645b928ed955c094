"""A `Backend` and a `Session` for each kind of database."""
