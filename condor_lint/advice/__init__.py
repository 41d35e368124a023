"""Questions asked of a pool: values, outages, what-ifs, goal seeking, upgrades and changes."""
