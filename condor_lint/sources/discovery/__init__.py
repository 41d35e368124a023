"""Finding hosts and their roles in a repository."""
