"""Puppet: manifests, Hiera, and ERB and EPP templates. No Ruby runs."""
