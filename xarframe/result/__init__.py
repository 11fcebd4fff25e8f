"""The sixth stage: one result type for every miner, on Arrow."""
