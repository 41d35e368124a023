"""Counts the statements of a file that may be in any format, and the lines that HTCondor would refuse."""

from __future__ import annotations

import re
from functools import lru_cache

from condor_lint.catalog import DEFAULT_VERSION, RELEASES, catalog_for
from condor_lint.language.dialect import dialect_of
from condor_lint.language.parsing import statements
from condor_lint.language.parsing.lines import Line, logical_lines
from condor_lint.pool import Role
from condor_lint.pool.roles import roles_of_daemons, roles_of_templates
from condor_lint.spelling import best_guess

# Most lines of other formats are not, and the parser would spend its time on wording errors for them.
_WORTH_PARSING = re.compile(r"\s*([^\s=:]+\s*)?[@+]?[=:]|(if|elif|else|endif|use|@?include)\b", re.I)
_DIALECT = dialect_of(DEFAULT_VERSION)
_MARKUP = ("<" * 7, "=" * 7, ">" * 7, "{%", "{#", "<%")  # of a merge conflict or a template
_TELLING = re.compile(  # the lines that are no statement, and yet say what a file is
    r"(?P<shell>export\s+\w+(=|$)|fi$|done$|esac$|echo\s|cat\s.*<<|set -[eux])"
    r"|(?P<queue>(?i:queue)(\s+[^=:\s].*)?$)"
    r"|(?P<name>[A-Z][A-Z0-9_.]*)(\s|$|[@+]=)"
)
_FOREIGN = re.compile(  # the lines that only another format has
    r"---$|(apiVersion|kind): \S+$|[\w.-]+: [|>][-+]?$"  # YAML
    r"|import [\w., ]+$|from [\w.]+ import |def \w+\(|\"{3}"  # Python
    r"|```|~~~|@@ -[0-9]|FROM \S+( (?i:as) \S+)?$"  # Markdown, a patch, a Dockerfile
    r"|(\[\w+@[^]]+\]|\w+@\S+:\S*)[#$]|\$ \w"  # a prompt
    r"|(sudo|systemctl|condor_(config_val|master|q|reconfig|restart|status))( +[^ =]|$)"  # a command
)
_OWN_PREFIXES = tuple(
    f"{prefix}_"
    for prefix in (
        *("STARTD", "SCHEDD", "STARTER", "NEGOTIATOR", "DAGMAN", "JOB_ROUTER", "JOB_TRANSFORM", "SUBMIT_REQUIREMENT"),
        *("SLOT_TYPE", "NUM_SLOTS", "GROUP_QUOTA", "SYSTEM_PERIODIC", "SEC_DEFAULT", "SEC_CLIENT", "SEC_DAEMON"),
    )
)
_FEWEST_STRAYS_TO_STOP = 30
_LINES_TO_JUDGE_BY = 10_000
_STEERING = re.compile(  # with any continuation lines
    r"^[ \t]*(?:use\b|@?include\b|queue\b|DAEMON_LIST|LOCAL_CONFIG_)(?:.*\\[ \t\r]*\n)*.*", re.I | re.M
)


class Tally:
    def __init__(self, text: str, *, well_named: bool) -> None:
        self.names: list[str] = []
        self.uses = self.includes = self.keywords = self.colons = self.sections = self.shell = self.strange = 0
        self.semicolons = 0  # at the end of an assignment, as in ClassAds and Ganglia metrics
        self.queues = self.resets_daemons = self.foreign = False
        self.roles: set[Role] = set()
        self.local_sources = ""
        self.mentions_condor = "condor" in text.lower()
        physical = _telling_lines(text)
        hopeless = len(physical) if well_named else max(_FEWEST_STRAYS_TO_STOP, len(physical) // 4)
        lines = logical_lines(physical, _DIALECT.comments_end_at_line_end)
        for line in lines:
            if self.strange > hopeless:  # statements can no longer outnumber them three to one
                break
            text = line.text
            if text[0] == "#":
                continue
            self.foreign = self.foreign or _FOREIGN.match(text) is not None
            if text.startswith(_MARKUP):
                self.keywords += 1
            elif not _WORTH_PARSING.match(text):
                self._stray(text)
            elif closing := self._count(line):
                next((each for each in lines if each.text.startswith(closing)), None)  # passes over the block

    def _count(self, line: Line) -> str:
        """Returns the tag that ends the block which this line opens, if it opens one."""
        statement = statements.read_statement(line, _DIALECT)
        kind, name, value = statement.kind, statement.name, statement.value
        if kind is statements.Kind.USE:
            self.uses += 1
            self.roles |= roles_of_templates(value) if name.upper() == "ROLE" else set()
        elif kind is statements.Kind.INCLUDE:
            self.includes += 1
        elif kind in (*statements.CONDITIONAL, statements.Kind.ERROR, statements.Kind.WARNING):
            self.keywords += 1
        elif kind is statements.Kind.ASSIGNMENT and not statement.dropped and name.replace(".", "_").isidentifier():
            self._assign(name, value)
            self.colons += statement.operator == ":"
            return f"@{value}" if statement.operator == "@=" else ""
        else:
            self._stray(line.text)
        return ""

    def _stray(self, text: str) -> None:
        self.strange += 1
        self.sections += text[0] == "[" and text[-1] == "]" and "=" not in text
        if telling := _TELLING.match(text):
            self.shell += telling["shell"] is not None
            self.queues = self.queues or telling["queue"] is not None
            if telling["name"] and is_knob(telling["name"]):  # a knob whose `=` was lost
                self.names.append(telling["name"])

    def _assign(self, name: str, value: str) -> None:
        self.names.append(name)
        self.semicolons += value.endswith(";")
        if name.upper() == "DAEMON_LIST":
            self.roles |= roles_of_daemons(value)
            self.resets_daemons = self.resets_daemons or "$(DAEMON_LIST" not in value.upper()
        elif name.upper() in ("LOCAL_CONFIG_DIR", "LOCAL_CONFIG_FILE") and value and not value.endswith("|"):
            self.local_sources += f" {value}"


def _telling_lines(text: str) -> list[str]:
    """The head of a long file says what it is. Of the rest, only the lines that give roles or name files matter."""
    *head, rest = f"{text}\n".split("\n", _LINES_TO_JUDGE_BY)
    return [*head, *(line for statement in _STEERING.findall(rest) for line in statement.split("\n")), ""]


@lru_cache(maxsize=65536)
def is_knob(spelling: str) -> bool:
    """Whether the name is HTCondor's and hardly any other program's, as LOG, PORT and MAIL would be."""
    name = spelling.upper().rpartition(".")[2]
    if "_" not in name and len(name) < 12:
        return spelling in ("START", "PREEMPT", "SUSPEND", "RANK")
    if name.startswith(_OWN_PREFIXES):
        return True
    return any(catalog_for(version).knob(name) for version in (DEFAULT_VERSION, RELEASES[0]))


@lru_cache(maxsize=4096)
def is_near_knob(name: str) -> bool:
    """Slow: the name is compared with the whole catalog."""
    known = catalog_for(DEFAULT_VERSION).names
    return len(name) > 8 and name.isupper() and best_guess(name, known, 0.9) is not None
