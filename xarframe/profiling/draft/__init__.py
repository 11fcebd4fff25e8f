"""From a census of documents to a spec, by general rules that know no format."""
