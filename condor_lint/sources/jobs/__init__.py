"""The jobs that a pool runs, as submit files describe them."""
