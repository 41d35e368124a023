"""One function for each question that can be asked of a pool. Each returns a value, and prints nothing."""
