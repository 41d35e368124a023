"""Works out what playbooks and roles would write on each host. No module, plugin, lookup or inventory script runs."""
