"""The tables, and how rows get in and out of them on any database."""
