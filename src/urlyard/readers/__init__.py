"""Bytes in, batches of (line, text) out. One file a format."""
