# Renders each host's files into rendered/HOST/config.d on this machine. No host is contacted.
#   ansible-playbook -i inventory.yml render.yml && condor-lint check rendered
- name: Render HTCondor's configuration for condor-lint
  hosts: all
  gather_facts: false
  become: false
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    rendered: "{{ playbook_dir }}/rendered"
  tasks:
    - name: Remove the last rendering, which may hold hosts and files that are gone
      ansible.builtin.file:
        path: "{{ rendered }}"
        state: absent
      run_once: true

    - name: Make the host's folder
      ansible.builtin.file:
        path: "{{ rendered }}/{{ inventory_hostname }}/config.d"
        state: directory
        mode: "0755"

    - name: Render the templates
      ansible.builtin.template:
        src: "{{ item }}"
        dest: "{{ rendered }}/{{ inventory_hostname }}/config.d/{{ item | basename | splitext | first }}"
        mode: "0644"
      with_fileglob: templates/*.j2
