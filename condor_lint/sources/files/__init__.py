"""Access to a tree on the disk or in git, and what each of its files is."""
