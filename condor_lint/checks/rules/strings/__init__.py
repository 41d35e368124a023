"""Rules about string knobs that have a small grammar of their own."""
