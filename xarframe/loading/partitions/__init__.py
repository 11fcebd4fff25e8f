"""Records in partitions that stay on the workers of a cluster."""
