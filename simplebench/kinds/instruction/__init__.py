"""The instruction kind."""
