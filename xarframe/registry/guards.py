"""Makes a miner's callbacks fail in its own name, and not in that of the writer or the draft that calls them."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from xarframe.hookspecs import Descriptor, Drawing, Miner
from xarframe.result.blame import ContractError, blaming

Guarded = TypeVar("Guarded", bound=Descriptor)


def guarded(descriptor: Guarded) -> Guarded:
    if not isinstance(descriptor, Miner):
        return descriptor
    name, describe, draft_options = descriptor.name, descriptor.describe, descriptor.draft_options
    if isinstance(describe, Drawing):
        describe = Drawing(describe.table, partial(_lines, name, describe.draw))
    elif describe:
        describe = partial(_lines, name, describe)
    return replace(descriptor, describe=describe, draft_options=draft_options and partial(_draft, name, draft_options))


def _lines(miner: str, describe: Callable[..., Iterable[str]], *arguments: object) -> Iterator[str]:
    with blaming(f"describe of the miner {miner}"):
        lines = describe(*arguments)
        if isinstance(lines, str):
            raise ContractError("it must give a list of lines, not one text")
        for line in lines:
            if not isinstance(line, str):
                raise ContractError(f"it must give lines of text, not {type(line).__name__}")
            yield line


def _draft(miner: str, draft_options: Callable[[int], Mapping[str, Any]], records: int) -> dict[str, Any]:
    with blaming(f"draft_options of the miner {miner}"):
        options = dict(draft_options(records))
        json.dumps(options)  # a spec holds only plain data
        return options
