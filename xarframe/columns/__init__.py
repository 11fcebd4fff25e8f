"""The array types that every stage shares."""
