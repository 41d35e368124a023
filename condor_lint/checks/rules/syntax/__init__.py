"""Rules about text that HTCondor refuses, or reads otherwise than it looks."""
