"""How long each kind of eviction leaves a job alone."""
