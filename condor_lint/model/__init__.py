"""The arithmetic of leases, eviction, capacity and ads."""
