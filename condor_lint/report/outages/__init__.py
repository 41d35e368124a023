"""Outage tables, their arithmetic, and how they change."""
