"""A workbook in which numbers and dates are real, and text is never a formula or a link.

The XML is written here. Libraries either take a call for each cell, which is several times as
slow, or cannot give a streamed cell a format of its own.
"""
