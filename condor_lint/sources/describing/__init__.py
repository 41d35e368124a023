"""From a pool back to a condor-lint.toml that describes it, for `init`."""
