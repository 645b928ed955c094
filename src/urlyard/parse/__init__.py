"""Text in, URLs and rejects out. Pure: knows no file and no database."""
