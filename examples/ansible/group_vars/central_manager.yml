condor_role: CentralManager
