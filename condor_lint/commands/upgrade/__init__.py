"""What an upgrade of HTCondor does to a pool: the same files, read by two versions."""
