"""The machine that condor-lint runs on: its configuration as HTCondor reads it, and the limits around its daemons."""
