"""The limits outside HTCondor: its systemd unit and the kernel's settings."""
