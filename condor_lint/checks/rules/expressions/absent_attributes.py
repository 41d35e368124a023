"""References to attributes that the ads in question cannot have. Sites invent attributes, so unknown is not enough."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from condor_lint.checks.context import Run, once_per_run
from condor_lint.checks.lines import Line, by_site, unseen, unseen_on_any
from condor_lint.checks.problems import Problem, at, point_at
from condor_lint.checks.registry import check_line, check_whole_pool
from condor_lint.checks.shared.ad_attributes import guarded, is_standard, standard_attributes
from condor_lint.checks.shared.evaluating_ads import ONLY_IN, Ad, evaluating_ads, inspects_submissions
from condor_lint.checks.shared.expression import Expression
from condor_lint.checks.shared.held_expressions import parsed_expressions_of
from condor_lint.checks.shared.policies import policy_name, title, wants_number
from condor_lint.checks.shared.site_attributes import cron_prefixes, site_attributes
from condor_lint.findings import Severity
from condor_lint.language.classad import Attribute, Select
from condor_lint.language.classad.shapes import bare
from condor_lint.language.lists import list_items
from condor_lint.language.records import UNKNOWN_PART, Assignment, State
from condor_lint.pool import Host
from condor_lint.spelling import nearest_outside_series, speller_of
from condor_lint.wording import listed

# submit_utils.h
_SUBMIT_COMMANDS = {
    "request_cpus": "RequestCpus",
    "request_memory": "RequestMemory",
    "request_disk": "RequestDisk",
    "request_gpus": "RequestGPUs",
    "accounting_group": "AcctGroup",
    "accounting_group_user": "AcctGroupUser",
    "allowed_execute_duration": "AllowedExecuteDuration",
    "allowed_job_duration": "AllowedJobDuration",
    "batch_name": "JobBatchName",
    "concurrency_limits": "ConcurrencyLimits",
    "container_image": "ContainerImage",
    "docker_image": "DockerImage",
    "executable": "Cmd",
    "gpus_minimum_capability": "GPUsMinCapability",
    "gpus_minimum_memory": "GPUsMinMemory",
    "grid_resource": "GridResource",
    "initialdir": "Iwd",
    "job_lease_duration": "JobLeaseDuration",
    "job_max_vacate_time": "JobMaxVacateTime",
    "max_job_retirement_time": "MaxJobRetirementTime",
    "max_retries": "JobMaxRetries",
    "nice_user": "NiceUser",
    "notify_user": "NotifyUser",
    "periodic_hold": "PeriodicHold",
    "periodic_release": "PeriodicRelease",
    "periodic_remove": "PeriodicRemove",
    "require_gpus": "RequireGPUs",
    "should_transfer_files": "ShouldTransferFiles",
    "transfer_input_files": "TransferInput",
    "transfer_output_files": "TransferOutput",
    "universe": "JobUniverse",
    "when_to_transfer_output": "WhenToTransferOutput",
}
_SHORTEST_TO_SPELL = 7
_COMMON_AND_SHORT = (
    "Arch Cpus Disk GPUs KFlops Machine Memory Mips Name OpSys Owner ProcId QDate Rank SlotID State User"
)
_OF_RESOURCES = ("RequestCpus", "RequestDisk", "RequestGPUs", "RequestMemory", "MemoryUsage")
_REWORDED = re.compile(r"(?i)(Request)(?:ed)?(Cpus|Disk|GPUs|Mem(?:ory)?)|(Mem)Usage")
_QUANTITY = re.compile(
    r"(?i)(?=..)(?!(second|minute|hour|day|week|s)s$)"  # a job may well have its Hours
    r"(zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|thirty|forty|fifty|sixty"
    r"|ninety|hundred|thousand|half|second|minute|hour|day|week|_|s){1,6}"
    r"|none|never|always|forever|unlimited|no_?limit|inf|infinite|infinity|default|auto|all|max|maximum"
)
_SLOT_ACTIVITY = re.compile(r'(?i)"(Idle|Busy|Retiring|Vacating|Suspended|Benchmarking|Killing)"')
_SLOT_STATE = re.compile(r'(?i)"(Owner|Unclaimed|Matched|Claimed|Preempting|Backfill|Drained)"')
_AT_MATCH = re.compile(r"\$\$\(\[[^\]$]*\]\)")
_ADVERTISED = re.compile(r"(\w+_)?(STARTD|SCHEDD|MASTER|COLLECTOR|NEGOTIATOR|SUBMIT)_(ATTRS|EXPRS)")


@once_per_run
def _references(run: Run) -> list[tuple[Expression, Attribute, list[Host]]]:
    """Each attribute that the site wrote and that no list of the pool supplies, once for each expression."""
    found = []
    for assignment, hosts in run.loaders.items():
        for expression in parsed_expressions_of(Line(hosts[0], assignment)):
            nodes = (node for node in expression.nodes if isinstance(node, Attribute) and UNKNOWN_PART not in node.name)
            for node in {(node.scope, node.name.lower()): node for node in reversed(list(nodes))}.values():
                if expression.author(node.start) and node.name.lower() not in site_attributes(run):
                    found.append((expression, node, hosts))
    return found


@once_per_run
def _macros(run: Run) -> dict[str, tuple[Assignment, list[Host]]]:
    return {line.name: (line, hosts) for line, hosts in run.loaders.items() if by_site(line) and line.written}


def _is_accounted_for(run: Run, name: str) -> bool:
    """Whether it is HTCondor's attribute, one that a cron job may print, or a macro of the site's."""
    return is_standard(name) or name.lower().startswith(cron_prefixes(run)) or name.upper() in _macros(run)


@check_whole_pool("misspelt-attribute")
def misspelt_attribute(run: Run) -> Iterator[Problem]:
    reported = set()  # a slip in a macro is one mistake, however many expressions use the macro
    for expression, node, hosts in sorted(_references(run), key=lambda each: each[0].value.assignment is None):
        name, catalog = node.name, expression.daemon.host.catalog
        if _is_accounted_for(run, name):
            continue
        if any(isinstance(each, Select) and each.base is node for each in expression.nodes):
            continue  # the name of an ad, such as JOB or SCHEDD
        if meant := _SUBMIT_COMMANDS.get(name.lower()):
            why = "it is a submit command"
        elif "_" in name and name.upper() in catalog.names and is_standard(name.replace("_", "")):
            if not node.scope and expression.daemon.value(name).state is not State.UNDEFINED:
                continue  # macro-without-dollar reports it
            meant, why = name.title().replace("_", ""), "it is a knob"
        elif catalog.is_later or not (meant := _slip(run, expression, name)):
            continue
        else:
            why = f"no ad is known to have it, and {meant} is very like it"
        author = expression.author(node.start)
        if (slip := (author, expression.step, name.lower())) in reported:
            continue
        reported.add(slip)
        yield Problem(
            f"{name} is always undefined in {title(expression)}: {why}",
            *expression.places(node.end - len(node.name)),
            remedy=f"write {meant}",
            hosts=run.loaders.get(author, hosts) if author else hosts,
        )


def _slip(run: Run, expression: Expression, name: str) -> str | None:
    """The known attribute that is one slip of the hand away, unless the site may have meant the difference."""
    lower, own = name.lower(), site_attributes(run)
    if len(name) < _SHORTEST_TO_SPELL:
        return next((each for each in (*own.values(), *_COMMON_AND_SHORT.split()) if _is_fumbled(lower, each)), None)
    if resource := _REWORDED.fullmatch(name):
        if _is_sought(expression, name):
            return None
        return next(each for each in _OF_RESOURCES if each.lower().startswith("".join(resource.groups("")).lower()))
    near = [each for known in (frozenset(own), standard_attributes()) for each in speller_of(known).slips(lower)]
    beside = {node.name.lower() for node in expression.nodes if isinstance(node, Attribute)}
    for distance, known in sorted(near):
        if (
            distance != 1
            or known.count("_") != lower.count("_")
            or re.sub("[0-9]", "", known) == re.sub("[0-9]", "", lower)
        ):
            continue
        if known in beside and {lower, known} <= guarded(expression):
            continue  # both spellings are provided for
        if known in beside and known in own and lower == f"{known}s":
            continue  # the slot's one value, and the job's list of those that it accepts
        recased = _recased(known, name)
        # Another capital makes another word, as in RequestTPUs; so does the G of GPU.
        changed = [written for written, usual in zip(name, recased) if written != usual]
        if (len(known) != len(name) or len(changed) > 1 or not changed[0].isupper()) and lower.replace(
            "gpu", "cpu"
        ) != known:
            return own.get(known, recased)
    return None


def _is_sought(expression: Expression, name: str) -> bool:
    """Whether a submit requirement or a transform asks if a user has set it, in order to refuse or mend the job."""
    assignment = expression.value.assignment
    if not (assignment and inspects_submissions(expression)):
        return False
    steps = parsed_expressions_of(Line(expression.daemon.host, assignment))
    return any(name.lower() in guarded(step) for step in steps)


def _is_fumbled(written: str, known: str) -> bool:
    """Two letters are swapped, one is doubled, or one of five or more is lost.

    Any other slip in a short name may be a word of the site's own, as Stage is beside State, and Users beside User.
    """
    is_of_series = known[-1] == "s" or (known[-1].isupper() and known[-2:-1].islower())  # Slots; ZoneA
    known = known.lower()
    if len(known) < 4 or not known.isalpha() or (is_of_series and written == known[:-1]):
        return False
    for index in range(1, len(known)):
        start, rest = known[:index], known[index:]
        swapped, doubled, lost = start[:-1] + rest[0] + start[-1] + rest[1:], start + start[-1] + rest, start + rest[1:]
        if written in (swapped, doubled) or (written == lost and len(known) >= 5):
            return True
    return False


def _recased(known: str, written: str) -> str:
    """The catalog has only lower case, so the capitals are taken from what was written."""
    letters = list(known)
    for start, other, length in SequenceMatcher(None, known, written.lower()).get_matching_blocks():
        letters[start : start + length] = written[other : other + length]
    return "".join(letters)


@check_whole_pool("word-for-number")
def word_for_number(run: Run) -> Iterator[Problem]:
    for expression, node, hosts in _references(run):
        name = node.name
        if not (expression.tree and bare(expression.tree) is node and wants_number(expression)) or node.scope:
            continue
        if _is_accounted_for(run, name):
            continue
        # Any other word may be an attribute that jobs bring or a cron job prints.
        is_worklife = policy_name(expression) == "CLAIM_WORKLIFE"
        if _QUANTITY.fullmatch(name) or (is_worklife and not any(map(_may_have_unseen_attributes, hosts))):
            yield Problem(
                f"{title(expression)} is undefined: it needs a number, and `{name}` is the name of an attribute "
                "that no ad is known to have",
                *expression.places(node.start),
                detail="A claim whose CLAIM_WORKLIFE is undefined never ends." if is_worklife else "",
                remedy="write the number in digits",
                hosts=hosts,
            )


def _may_have_unseen_attributes(host: Host) -> bool:
    return bool(unseen(host, "") or host.daemon("STARTD").value("STARTD_CRON_JOBLIST").sketch)


@check_whole_pool("attribute-of-another-ad")
def attribute_of_another_ad(run: Run) -> Iterator[Problem]:
    for expression, node, hosts in _references(run):
        ads, home = evaluating_ads(expression), ONLY_IN.get(node.name.lower())
        if ads is None or home is None or (node.scope == "TARGET" and ads.target is None):
            continue
        seen = {"MY": (ads.my,), "TARGET": (ads.target,)}.get(node.scope or "", ads)
        # A startd's own ads are its slots'.
        if home in seen or (Ad.DAEMON in seen and home is Ad.SLOT) or seen[0] is None:
            continue
        if _is_sought(expression, node.name):
            continue
        if node.name.lower() == "activity" and not _SLOT_ACTIVITY.search(expression.text):
            continue  # sites give jobs an Activity of their own, such as "analysis"
        if node.name.lower() == "state" and Ad.JOB in seen and not _SLOT_STATE.search(expression.text):
            continue  # or a State of their own
        if home in ads:
            remedy = f"write {'MY' if home is ads.my else 'TARGET'}.{node.name}"
        elif ads.my is Ad.SUBMITTER:
            remedy = "a submitter's ad names the user or group in Name"
        else:
            remedy = f"use an attribute of {(ads.target or ads.my).value}"
        yield Problem(
            f"{expression.source(node)} is always undefined in {title(expression)}: "
            f"it is looked up in the ad of {listed((ad.value for ad in seen if ad), 'or')}, "
            f"and only {home.value} has it",
            *expression.places(node.end - len(node.name)),
            remedy=remedy,
            hosts=hosts,
        )


@check_whole_pool("attribute-of-another-ad")
def slot_attribute_of_job_at_match(run: Run) -> Iterator[Problem]:
    """The schedd evaluates `$$([ ])` with the job as MY and the slot as TARGET (qmgmt.cpp: dollarDollarExpand)."""
    for assignment, hosts in run.loaders.items():
        if "$$([" not in assignment.written or not by_site(assignment):
            continue
        for expression in parsed_expressions_of(Line(hosts[0], assignment)):
            for inside in _AT_MATCH.finditer(expression.text):
                for found in re.finditer(r"(?i)\bMY\.(\w+)", inside[0]):
                    if ONLY_IN.get(found[1].lower()) is Ad.SLOT and found[1].lower() not in site_attributes(run):
                        yield Problem(
                            f"{found[0]} is always undefined in $$([ ]): MY is the job there, and only a slot has it",
                            *expression.places(inside.start() + found.start()),
                            remedy=f"write TARGET.{found[1]}",
                            hosts=hosts,
                        )


@check_line("target-without-match")
def target_without_match(line: Line) -> Iterator[Problem]:
    for expression in parsed_expressions_of(line):
        ads = evaluating_ads(expression)
        targets = (node for node in expression.nodes if isinstance(node, Attribute) and node.scope == "TARGET")
        if (
            ads
            and ads.target is None
            and (node := next((each for each in targets if expression.author(each.start)), None))
        ):
            yield Problem(
                f"{expression.source(node)} is always undefined: {title(expression)} is evaluated in the ad of "
                f"{ads.my.value} alone, with no TARGET",
                *expression.places(node.start),
                remedy=f"write {node.name}, without TARGET"
                if ads.my is Ad.DAEMON or ONLY_IN.get(node.name.lower(), ads.my) is ads.my
                else f"use an attribute of {ads.my.value}",
            )


@check_whole_pool("unadvertised-attribute")
def unadvertised_attribute(run: Run) -> Iterator[Problem]:
    for expression, node, hosts in _references(run):
        line, definers = _macros(run).get(node.name.upper(), (None, []))
        if line is None or is_standard(node.name) or line.name == expression.name or Line(definers[0], line).knob:
            continue
        if not node.scope and expression.daemon.value(node.name).state is not State.UNDEFINED:
            continue  # macro-without-dollar reports it
        # A macro that is used as one has a purpose of its own, and a job may bring an attribute of the same name.
        if any(line.name in host.master.configuration.mentioned for host in definers) or unseen_on_any(definers, ""):
            continue
        ads = evaluating_ads(expression)
        if not (ads and node.scope and (ads.my if node.scope == "MY" else ads.target) is Ad.JOB):
            yield Problem(
                f"{expression.source(node)} is always undefined in {title(expression)}: "
                f"the macro {line.spelling} is in no ad, because no list names it",
                *expression.places(node.end - len(node.name)),
                at(line, "never advertised"),
                remedy=f"beside the macro, add it to a list, as in STARTD_ATTRS = $(STARTD_ATTRS) {line.spelling}",
                hosts=hosts,
                severity=Severity.NOTE if any(_cron_may_print(host, line.name) for host in definers) else None,
            )


def _cron_may_print(host: Host, name: str) -> bool:
    """Whether a cron job of the site's has a prefix that fits the name, or has none."""
    jobs = (
        each.name.removesuffix("EXECUTABLE")
        for each in host.master.configuration.assignments
        if re.fullmatch(r"\w+_CRON_\w+_EXECUTABLE", each.name) and by_site(each)
    )
    return any(name.startswith((host.master.value(f"{job}PREFIX").text or "").strip('"').upper()) for job in jobs)


@check_whole_pool("unadvertised-attribute")
def listed_under_another_spelling(run: Run) -> Iterator[Problem]:
    for assignment, hosts in run.loaders.items():
        if not (_ADVERTISED.fullmatch(assignment.name.rpartition(".")[2]) and by_site(assignment)):
            continue
        configuration = hosts[0].master.configuration
        for member in list_items(assignment.written):
            name = re.sub(r"(?i)^(\+|MY\.)", "", member).upper()
            if (
                not name.isidentifier()
                or unseen(hosts[0], "")
                or hosts[0].master.value(name).state is not State.UNDEFINED
            ):
                continue
            if any(each == name or each.endswith((f"_{name}", f".{name}")) for each in _macros(run)):
                continue  # another host, slot or daemon has it
            unlisted = [
                each
                for each in configuration.names
                if each.lower() not in site_attributes(run) and each not in hosts[0].catalog.names
            ]
            fumbled = (each for each in unlisted if _is_fumbled(name.lower(), each))
            twin = nearest_outside_series(name, unlisted) or next(fumbled, None)
            if twin and twin not in configuration.mentioned:
                line = configuration.assignments_to(twin)[-1]
                yield Problem(
                    f"neither is advertised: {assignment.spelling} lists {member}, but the macro is {line.spelling}",
                    point_at(at(assignment), member),
                    at(line, "in no list"),
                    remedy="spell the two alike",
                    hosts=hosts,
                )
