"""A site's own rules: TOML files whose condition is a ClassAd expression. Imported only by a run that has some."""
