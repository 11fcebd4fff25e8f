"""Evaluates XPath: on nodes with elementpath, and on whole columns where that is sure to agree."""
