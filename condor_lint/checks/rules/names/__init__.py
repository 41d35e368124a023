"""Rules about the names of knobs and macros."""
