"""Pieces of XPath 1.0 text. Each may stand beside `and` and `or` as it is."""

from xarframe.plugin.exporting import literal as _literal
from xarframe_queries.refusals import xml_text

TRUE, FALSE = "true()", "false()"
NIL = "@xsi:nil[normalize-space() = 'true' or normalize-space() = '1']"


def literal(text: str) -> str:
    return f'"{xml_text(text)}"' if "'" in text and '"' not in text else _literal(xml_text(text))


def all_of(*tests: str) -> str:
    return FALSE if FALSE in tests else " and ".join(test for test in dict.fromkeys(tests) if test != TRUE) or TRUE


def any_of(*tests: str) -> str:
    open_tests = [test for test in dict.fromkeys(tests) if test != FALSE] or [FALSE]
    return TRUE if TRUE in tests else open_tests[0] if len(open_tests) == 1 else f"({' or '.join(open_tests)})"


def negated(test: str) -> str:
    return {TRUE: FALSE, FALSE: TRUE}.get(test, f"not({test})")


def having(nodes: str, test: str) -> str:
    """The nodes that pass the test. `.` and `..` take no predicate."""
    if test == TRUE:
        return nodes
    if nodes == ".":
        nodes = "self::node()"
    elif nodes.endswith("..") or nodes == "/":
        nodes = f"({nodes})"
    return f"{nodes}[{test}]"


def below(start: str, step: str) -> str:
    return step if start == "." else f"{start.rstrip('/')}/{step}"


def upward(levels: int) -> str:
    return "/".join([".."] * levels) or "."
