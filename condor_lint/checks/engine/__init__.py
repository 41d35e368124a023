"""Runs the checks: shares results between equal hosts, gathers findings and silences them."""
