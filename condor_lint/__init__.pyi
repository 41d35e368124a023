from condor_lint.commands.advise.command import advise as advise
from condor_lint.commands.check.command import check as check
from condor_lint.commands.diagnose import diagnose as diagnose
from condor_lint.commands.diff.command import diff as diff
from condor_lint.commands.outages.command import outages as outages
from condor_lint.commands.plan.command import plan as plan
from condor_lint.commands.pools import read_pool as read_pool
from condor_lint.commands.upgrade.command import upgrade as upgrade
from condor_lint.findings import UsageError as UsageError

__version__: str
