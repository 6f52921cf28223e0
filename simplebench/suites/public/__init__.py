"""Readers of public sets, in their native files."""
