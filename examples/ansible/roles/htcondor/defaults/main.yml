condor_folder: /etc/condor
condor_job_lease: 2400
condor_extra: ""
