"""Rules about ports, addresses and the central manager's name."""
