"""What a setting costs and buys with the jobs that a site runs."""
