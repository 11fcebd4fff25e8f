"""Reads every element and attribute of some documents as columns, for work that has no query to start from."""
