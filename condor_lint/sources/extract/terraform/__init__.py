"""Terraform: template files, and the heredocs of a module."""
