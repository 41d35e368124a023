"""Learns the defaults and templates of a release that is later than the catalog, from that release's own programs."""
