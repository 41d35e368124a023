"""The output of each command but `check` and `outages`."""
