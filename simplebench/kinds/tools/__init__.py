"""The tools kind."""
