condor_role: Submit
condor_job_lease: 7200
