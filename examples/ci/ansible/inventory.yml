all:
  vars:
    condor_host: cm.example.org
    job_lease: 2400
  hosts:
    ap1: {condor_role: Submit}
    cm: {condor_role: CentralManager}
    wn1: {condor_role: Execute}
