"""Configuration linter and lease-tuning advisor for HTCondor pools. docs/python.md describes the names in `__all__`."""

from importlib import import_module

__version__ = "0.1.0"

# Each name is imported when it is first used. __init__.pyi repeats this table for type checkers.
_MODULES = {
    "UsageError": "findings",
    "read_pool": "commands.pools",
    "check": "commands.check.command",
    "outages": "commands.outages.command",
    "advise": "commands.advise.command",
    "plan": "commands.plan.command",
    "upgrade": "commands.upgrade.command",
    "diff": "commands.diff.command",
    "diagnose": "commands.diagnose",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
