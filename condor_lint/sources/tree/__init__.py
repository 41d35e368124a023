"""Access to a tree of files, on the disk or in git."""
