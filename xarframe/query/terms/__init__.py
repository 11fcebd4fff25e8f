"""Expressions taken apart into loops, joins and formulas on whole columns."""
