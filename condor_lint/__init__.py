"""Configuration linter and lease-tuning advisor for HTCondor pools."""

__version__ = "0.1.0"
