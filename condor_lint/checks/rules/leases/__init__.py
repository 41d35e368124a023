"""Rules about leases, keepalives and the lifetime of ads."""
