"""From a document's bytes to small, well-formed pieces and their trees."""
