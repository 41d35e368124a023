"""What the rules of several domains work out about lines, names and expressions."""
