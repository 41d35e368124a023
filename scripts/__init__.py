"""Tools for developing condor-lint. Run one from the top of the checkout: python -m scripts.NAME."""
