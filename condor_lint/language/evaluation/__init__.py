"""From raw values to expanded ones: macros, functions and conditions."""
