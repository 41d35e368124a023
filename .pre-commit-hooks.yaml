- id: condor-lint
  name: condor-lint
  description: Check an HTCondor pool's configuration.
  entry: condor-lint check
  language: python
  # A finding can span files and hosts, and deleting a file can cause one, so the pool is always checked whole.
  pass_filenames: false
  always_run: true
