"""random-number-generator(). elementpath's draws from Python's global generator, which all threads share."""

from collections.abc import Callable
from random import Random
from typing import Any

from elementpath.xpath_tokens import XPathFunction, XPathMap

from xarframe.expressions.library.atoms import listed, text_of, unwrapped
from xarframe.expressions.library.calls import function


class _Native(XPathFunction):
    symbol = lookup_name = "function"
    label = "inline function"

    def __init__(self, parser: Any, parameters: int, body: Callable[..., Any]) -> None:
        super().__init__(parser, parameters)
        self._body, self.sequence_types = body, ("item()*",) * (parameters + 1)

    def __call__(self, *arguments: Any, context: Any = None) -> Any:
        self.check_arguments_number(len(arguments))
        return self._body(*map(listed, arguments))


@function("random-number-generator", "anyAtomicType?", reader=True)
def _generator(parser: Any, seed: Any = None) -> XPathMap:
    text = "" if seed is None else text_of(seed)
    draws = Random(text)
    number, following = draws.random(), draws.getrandbits(128)
    entries = {
        "number": number,
        "next": _Native(parser, 0, lambda: _generator(parser, following)),
        "permute": _Native(parser, 1, lambda items: unwrapped(Random(text).sample(items, len(items)))),
    }
    return XPathMap(parser, entries)
