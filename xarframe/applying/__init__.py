"""Puts saved rules to work on new records: which break them, and what they lack."""
