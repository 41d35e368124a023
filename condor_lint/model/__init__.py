"""What HTCondor does with a configuration: leases and outages, eviction, capacity, ads and security."""
