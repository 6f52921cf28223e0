"""The coding kind."""
