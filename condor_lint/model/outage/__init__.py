"""How long an outage of each kind a running job survives, and the reading of its timers from a host."""
