"""Kubernetes manifests and cloud-init user data."""
