"""What a job gets from its submit host: its lease, through submit defaults, transforms and routes."""
