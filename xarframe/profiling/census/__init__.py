"""Counts the paths and values of some documents in one pass."""
