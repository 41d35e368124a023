"""What each file of a tree is, judged by its name and its content."""
