condor_role: Execute
condor_extra: |
  CLAIM_WORKLIFE = 1200
