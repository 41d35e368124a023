class htcondor (String $role, String $condor_host = 'cm.example.org', Integer $job_lease = 2400) {
  file { '/etc/condor/config.d/10-pool.conf':
    content => template('htcondor/10-pool.conf.erb'),
  }
}
