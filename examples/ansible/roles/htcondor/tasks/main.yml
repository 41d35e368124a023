- name: Make the configuration folder
  ansible.builtin.file:
    path: "{{ condor_folder }}/config.d"
    state: directory
    mode: "0755"

- name: Write the pool's configuration
  ansible.builtin.template:
    src: 10-pool.conf.j2
    dest: "{{ condor_folder }}/config.d/10-pool.conf"
    mode: "0644"
