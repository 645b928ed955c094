"""Asking name servers, and judging their replies. Knows no database."""
