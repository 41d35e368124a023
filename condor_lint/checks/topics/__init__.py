"""The checks, a module per topic. Importing a module registers its checks."""
