"""Real HTCondor daemons in private namespaces, and the outages inflicted on them. See docs/lab.md."""


class LabError(Exception):
    """The lab cannot do what was asked; the message names the cause."""
