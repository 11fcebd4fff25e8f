"""XPath expressions as trees, each with one explicit meaning."""
