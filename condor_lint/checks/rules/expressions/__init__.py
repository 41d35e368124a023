"""Rules about ClassAd expressions."""
