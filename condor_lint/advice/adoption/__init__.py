"""What a repository keeps and gets changed: first settings, baselines and fixes."""
