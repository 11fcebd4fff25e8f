"""Frequent and closed sequences."""
