"""What differs between two pools. `diff` and `upgrade` both rest on it."""
