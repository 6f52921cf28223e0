"""The agent kind."""
