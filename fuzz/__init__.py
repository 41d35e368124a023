"""Fuzzing of the configuration, dump and log readers. See docs/robustness.md."""
