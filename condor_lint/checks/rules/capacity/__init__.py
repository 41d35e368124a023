"""Rules about descriptors, processes and other ceilings on load."""
