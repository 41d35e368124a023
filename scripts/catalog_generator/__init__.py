"""Derives the catalog's tables from a clone of HTCondor's repository."""
