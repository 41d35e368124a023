"""`outages`: how long an outage running jobs survive, and how long a job runs undisturbed."""
