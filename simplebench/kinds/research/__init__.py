"""The research kind."""
