"""The public functions, and what the commands call."""
