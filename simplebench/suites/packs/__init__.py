"""Turns the rows of a user's file into items."""
