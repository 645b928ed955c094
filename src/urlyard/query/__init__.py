"""Filters, sameness, and one file a question."""
