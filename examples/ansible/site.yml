# condor-lint reads this folder as it is: condor-lint check examples/ansible
- name: Configure HTCondor
  hosts: all
  gather_facts: false
  roles:
    - htcondor
