# Copy to .gitlab-ci.yml, or merge into yours.
.condor-lint:
  image: python:3.13
  variables:
    # Placeholders: the URL of your clone of condor-lint, and the commit to pin.
    CONDOR_LINT_SOURCE: git+REPLACE-WITH-URL@REPLACE-WITH-COMMIT
  before_script:
    - pip install --quiet "$CONDOR_LINT_SOURCE"

condor-lint:
  extends: .condor-lint
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    # The names begin with a dot, so that they are not read as configuration where the repository is a config.d.
    # Status 1 means findings. The second command fails the job for them, once both reports are written.
    - condor-lint check --format gitlab --output .condor-lint-quality.json >/dev/null || [ $? = 1 ]
    - condor-lint check --format junit --output .condor-lint-junit.xml
  artifacts:
    when: always
    reports:
      codequality: .condor-lint-quality.json
      junit: .condor-lint-junit.xml

condor-lint-diff:
  extends: .condor-lint
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"  # a shallow clone may lack the commit to compare with
  script:
    - condor-lint diff "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --format markdown >condor-lint-diff.md || [ $? = 1 ]
    - cat condor-lint-diff.md
  artifacts:
    expose_as: What this changes in the pool
    paths: [condor-lint-diff.md]
