"""The read-only explorer and the report. They ask a `Yard`, and hold no SQL."""
