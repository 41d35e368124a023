"""What several topics work out about lines, names, expressions and pairs of hosts."""
