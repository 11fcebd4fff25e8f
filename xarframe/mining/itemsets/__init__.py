"""Searches for frequent, closed and maximal itemsets in baskets."""
