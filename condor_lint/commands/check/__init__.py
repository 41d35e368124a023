"""`check`, with its baselines and fixes."""
