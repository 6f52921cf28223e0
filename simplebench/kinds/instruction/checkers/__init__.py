"""Checkers: each takes a reply and its parameter, and returns the fault it found or None."""
