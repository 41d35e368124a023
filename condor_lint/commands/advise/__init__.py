"""`advise`: what a change does, and the smallest change that meets a goal."""
