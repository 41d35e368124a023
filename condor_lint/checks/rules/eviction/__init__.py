"""Rules about retirement, preemption and shutdown."""
