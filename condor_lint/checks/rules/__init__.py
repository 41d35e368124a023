"""The logic of the rules, a package per domain. Importing a module registers its checks."""
