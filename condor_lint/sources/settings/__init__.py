"""What the user states, in condor-lint.toml and on the command line."""
