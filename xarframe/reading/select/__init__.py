"""Selects the nodes on a query's paths in bulk, with XSLT or with xml2arrow."""
