"""Where configurations come from. Each source yields hosts."""
