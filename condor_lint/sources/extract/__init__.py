"""Configuration that lies inside other files: templates, playbooks, manifests, images and scripts."""
