"""Helm charts: Go templates, rendered with the values of the chart."""
