node 'ap1' { class { 'htcondor': role => 'Submit' } }
node 'cm' { class { 'htcondor': role => 'CentralManager' } }
node 'wn1' { class { 'htcondor': role => 'Execute' } }
