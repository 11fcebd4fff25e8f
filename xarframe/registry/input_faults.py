"""What can be wrong with the descriptor of a source or of a function."""

import re
from collections.abc import Iterator

from xarframe.query.xpath.functions import PLUGIN_FUNCTION, PLUGIN_TYPE, Function
from xarframe.sources.types import BUILT_IN_SOURCES, SCHEME, SourceType

_ENDINGS_OF_SPECS = (".yaml", ".yml")


def faults_of_source(source: SourceType) -> Iterator[str]:
    if not _all_match(r"\.[^A-Z\s/.]+", source.endings):
        yield f'needs a tuple of endings in lower case with one dot, such as (".jsonl",), not {source.endings!r}'
    elif not _all_match(rf"{SCHEME}|\*", source.schemes):
        yield f'needs a tuple of schemes in lower case, such as ("s3",), not {source.schemes!r}'
    elif not source.schemes and not source.endings:
        yield "needs `schemes` or `endings`"
    elif source.schemes and not callable(source.list):
        yield "has schemes, so it needs a function as `list`"
    elif callable(source.list) == callable(source.open):
        yield "needs a function as either `list` or `open`"
    elif {*source.endings} & {*_ENDINGS_OF_SPECS}:
        yield "has the ending of a spec"
    for built_in in BUILT_IN_SOURCES:
        if source.name == built_in.name or {*source.endings} & {*built_in.endings}:
            yield f"has the name or the ending of the built-in source {built_in.name}"


def faults_of_function(function: Function) -> Iterator[str]:
    if not isinstance(function.name, str) or not re.fullmatch(PLUGIN_FUNCTION, function.name):
        yield "needs a name with a prefix of its own, such as bank:country"
    elif not _all_match(PLUGIN_TYPE, function.parameters) or not _all_match(PLUGIN_TYPE, (function.result,)):
        types = "xs:string, xs:integer, xs:decimal or xs:boolean, with ? or * if need be"
        yield f"needs a tuple of types as `parameters` and a type as `result`: {types}"
    elif not function.parameters:
        yield "needs a parameter, since its answer may depend on nothing else"
    elif function.on_columns is not None and not callable(function.on_columns):
        yield "needs a function as `on_columns`"
    elif function.on_columns and not (
        _all_match(r"xs:string\??", function.parameters)
        and re.fullmatch(r"xs:(string|integer|boolean)\??", function.result)
    ):
        yield "can have `on_columns` only if it takes single strings, and gives one string, integer or boolean"


def _all_match(pattern: str, texts: object) -> bool:
    return isinstance(texts, tuple) and all(isinstance(text, str) and re.fullmatch(pattern, text) for text in texts)
