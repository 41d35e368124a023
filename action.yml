name: condor-lint
description: Check an HTCondor pool's configuration, with annotations, a job summary and optional SARIF.

inputs:
  path:
    description: The folder or file to check.
    default: .
  condor-version:
    description: The version of HTCondor, if condor-lint.toml does not state it.
    default: ""
  fail-on:
    description: "The least severity that fails the step: error, warning or note."
    default: warning
  arguments:
    description: More arguments for `condor-lint check`, one on each line. No shell reads them.
    default: ""
  sarif-file:
    description: Also write the findings to this file as SARIF.
    default: ""

runs:
  using: composite
  steps:
    - name: Install condor-lint
      shell: bash
      # -I keeps Python from importing a venv.py or pip.py out of the repository that is being checked.
      run: |
        python3 -I -m venv "$RUNNER_TEMP/condor-lint"
        "$RUNNER_TEMP/condor-lint/bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

    - name: Check the pool
      shell: bash
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_CONDOR_VERSION: ${{ inputs.condor-version }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        check=("$RUNNER_TEMP/condor-lint/bin/condor-lint" check "--pool=$INPUT_PATH" "--fail-on=$INPUT_FAIL_ON")
        [ -z "$INPUT_CONDOR_VERSION" ] || check+=("--condor-version=$INPUT_CONDOR_VERSION")
        while read -r argument; do
          [ -z "$argument" ] || check+=("$argument")
        done <<<"$INPUT_ARGUMENTS"

        # Status 1 means findings, and every report is still wanted. Anything else ends the step at once.
        status=0
        report() {
          "${check[@]}" "$@" || status=$?
          [ "$status" -le 1 ] || exit "$status"
        }
        report --format=github
        report --format=markdown >>"$GITHUB_STEP_SUMMARY"
        [ -z "$INPUT_SARIF_FILE" ] || report --format=sarif "--output=$INPUT_SARIF_FILE" >/dev/null
        exit "$status"
