"""`python -m condor_lint`."""

from condor_lint.cli.main import main

main()
