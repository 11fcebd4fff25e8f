"""Searches the rules directly, for the best, the improving and the significant ones."""
