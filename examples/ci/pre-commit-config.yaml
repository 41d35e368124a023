# Copy to .pre-commit-config.yaml.
repos:
  - repo: REPLACE-WITH-URL  # placeholder: the URL or path of your clone of condor-lint
    rev: REPLACE-WITH-COMMIT  # placeholder: the commit or tag to pin
    hooks:
      - id: condor-lint
