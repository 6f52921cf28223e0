"""The answer kind."""
