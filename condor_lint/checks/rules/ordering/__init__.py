"""Rules about which files are read, and which line wins."""
