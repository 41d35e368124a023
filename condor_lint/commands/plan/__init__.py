"""`plan`: what an outage would cost the jobs of today, and the dated steps that avoid it."""
