"""The engine's parts: sharing results between hosts, gathering findings, silencing them."""
