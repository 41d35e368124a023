"""Saved `condor_config_val` output, and any other listing of values that HTCondor has already read."""
