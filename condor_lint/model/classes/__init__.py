"""Classes of equal hosts, so that a question about a large pool is asked once for each class."""
