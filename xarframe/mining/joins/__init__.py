"""Counts across a join tree without building its rows."""
