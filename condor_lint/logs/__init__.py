"""Reading daemon logs, and naming the failure mode that they show."""
