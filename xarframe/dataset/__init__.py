"""The fourth stage: records as integer arrays, ready for any miner."""
