"""The functions of each release: the table in classad/fnCall.cpp and those that compat_classad.cpp registers."""

from __future__ import annotations

from functools import lru_cache

from condor_lint.catalog import Version

_OLDEST = Version(7, 6, 0)

# The release that brought each function; where a stable series got it too, the release of that series follows.
_BUILT_IN = {
    (_OLDEST,): """absTime allCompare anyCompare avg bool ceil ceiling currentTime dayTime eval floor formatTime
        getDayOfMonth getDayOfWeek getDayOfYear getDays getHours getMinutes getMonth getSeconds getYear identicalMember
        ifThenElse int interval isAbsTime isBoolean isClassAd isError isInteger isList isReal isRelTime isString
        isUndefined max member min random real regexp regexpMember regexps relTime round size splitTime strcat strcmp
        stricmp string substr sum time timeZoneOffset toLower toUpper""",
    (Version(7, 7, 0),): "debug stringListsIntersect",
    (Version(7, 7, 1),): "unparse",
    (Version(7, 7, 6),): "pow quantize",
    (Version(8, 5, 8),): "join",
    (Version(8, 9, 1),): "replace replaceAll",
    (Version(8, 9, 9), Version(8, 8, 12)): """version_in_range versioncmp versionEQ versionGE versionGT versionLE
        versionLT""",
    (Version(8, 9, 12), Version(8, 8, 13)): "unresolved",
}
_REGISTERED = {
    (_OLDEST,): """stringList_regexpMember stringListAvg stringListIMember stringListMax stringListMember
        stringListMin stringListSize stringListSum""",
    (Version(7, 7, 6),): "splitSlotName splitUserName",
    (Version(7, 9, 0),): "split",
    (Version(8, 3, 5),): "argsToList envV1ToV2 listToArgs mergeEnvironment",
    (Version(8, 3, 6),): "userHome",
    (Version(8, 5, 6),): "userMap",
    (Version(9, 7, 0),): "evalInEachContext",
    (Version(9, 8, 0),): "countMatches",
    (Version(10, 6, 0), Version(10, 0, 6)): "stringListISubsetMatch stringListSubsetMatch",
}
# Only the negotiator (matchmaker.cpp) and the startd (startd_main.cpp) have these.
_OF_ONE_DAEMON = {
    (Version(7, 7, 2),): "ResourcesInUseByUser ResourcesInUseByUsersGroup",
    (Version(8, 9, 7),): "SlotEval",
}
_TABLES = (_BUILT_IN, _REGISTERED, _OF_ONE_DAEMON)
_SINCE = {name: since for table in _TABLES for since, names in table.items() for name in names.split()}
_SPELLING = {name.lower(): name for name in _SINCE}

REGISTERED = frozenset(name.lower() for names in _REGISTERED.values() for name in names.split())
"""In lower case, the functions that the bindings know only once htcondor2 is imported."""

_NOT_EVALUATED = {
    "depends on the clock": "currenttime daytime time",
    "depends on the host's clock or time zone": """abstime formattime getdayofmonth getdayofweek getdayofyear getdays
        gethours getminutes getmonth getseconds getyear splittime timezoneoffset""",
    "depends on the host": "userhome usermap",
    "depends on the state of a running daemon": "resourcesinusebyuser resourcesinusebyusersgroup sloteval",
    "gives a random number": "random",
    "depends on the ads that it is given at run time": "countmatches evalineachcontext unparse unresolved",
}
WHY_NOT_EVALUATED = {name: why for why, names in _NOT_EVALUATED.items() for name in names.split()}


def function_since(name: str) -> Version | None:
    """The release from which every later one has the function, or None if no release has it."""
    spelling = _SPELLING.get(name.lower())
    return _SINCE[spelling][0] if spelling else None


def is_function(name: str, version: Version) -> bool:
    """Case does not matter."""
    return _SPELLING.get(name.lower()) in function_names(version)


@lru_cache(maxsize=64)
def function_names(version: Version) -> frozenset[str]:
    """In their customary spelling, such as ifThenElse."""
    return frozenset(
        name
        for name, (since, *backports) in _SINCE.items()
        if version >= since or any(version[:2] == each[:2] and version >= each for each in backports)
    )


def membership_allows_undefined(version: Version) -> bool:
    """Before the releases that brought stringListSubsetMatch, stringListMember_func gave error for undefined."""
    return is_function("stringListSubsetMatch", version)


_ARGUMENT_COUNTS = {
    (0,): "time",
    (1,): """avg bool ceil ceiling debug eval floor int interval isboolean iserror isinteger islist isreal isstring
        isundefined max min real round size string sum tolower toupper""",
    (2,): "identicalmember member pow quantize strcmp stricmp versioncmp",
    (3,): "ifthenelse",
    (2, 3): "regexp stringlistimember stringlistmember substr",
    (3, 4): "regexps",
}
_COUNTS_BY_NAME = {name: counts for counts, names in _ARGUMENT_COUNTS.items() for name in names.split()}


def argument_counts(name: str) -> tuple[int, ...] | None:
    """The numbers of arguments for which a common function can give anything but `error`; None for the rest."""
    return _COUNTS_BY_NAME.get(name.lower())
