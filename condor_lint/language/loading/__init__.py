"""Reading a host's files in HTCondor's order."""
