"""Files in which a build, sed or envsubst fills in placeholders."""
