"""The running daemons of a pool, and how they differ from its files."""
