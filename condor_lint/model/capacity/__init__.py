"""The ceilings on jobs and daemons: descriptors, processes, ports and memory."""
