"""Reads the file formats that users write, within limits. Knows nothing of items."""
