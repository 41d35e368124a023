# Copy to .github/workflows/condor-lint.yml.
name: condor-lint

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # Placeholders: the GitHub repository that holds your copy of condor-lint, and the commit to pin.
      - uses: REPLACE-WITH-OWNER/condor-lint@REPLACE-WITH-COMMIT
        with:
          path: .
          fail-on: warning
