"""Cuts HTCondor configuration out of the files that carry it: templates, YAML files and scripts."""
