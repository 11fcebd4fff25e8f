"""Finds the conjunctions under which any number of the records stands out."""
