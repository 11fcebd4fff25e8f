"""The checks of a source and of a function. Each gets the descriptor as it was registered, and the user's examples."""

import pickle
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import islice, product
from pathlib import Path
from typing import Any

import pyarrow as pa

from xarframe.api.mining import profile
from xarframe.expressions.failures import EvaluationError, NotFastError
from xarframe.expressions.plugin_calls import on_columns, on_values
from xarframe.query.xpath.functions import Function
from xarframe.sources.decoding import CHUNK_BYTES
from xarframe.sources.discovery import find_documents
from xarframe.sources.documents import Document
from xarframe.sources.types import SourceType
from xarframe.testing.faults import ConformanceError

_SAMPLES: dict[str, list[Any]] = {
    "xs:string": ["a", "", "007", "Two words", "Straße", "İ", "日本語", "😀x"],
    "xs:integer": [1, 0, -3, 10**20],
    "xs:decimal": [Decimal("2.5"), Decimal(0), Decimal("-0.001")],
    "xs:boolean": [True, False],
}
_MOST_CALLS = 500


def well_formed(source: SourceType, examples: Sequence[Any]) -> None:
    """Its examples are read as XML."""
    _documents(source, examples)
    profile(examples)


def same_bytes(source: SourceType, examples: Sequence[Any]) -> None:
    """Documents are opened again to find lines, and in other processes."""
    for document in _documents(source, examples):
        copies = (document, document, pickle.loads(pickle.dumps(document)))
        if len({b"".join(copy.chunks(CHUNK_BYTES)) for copy in copies}) > 1:
            raise ConformanceError(f"{document.name} gives other bytes when it is opened again")


def _documents(source: SourceType, examples: Sequence[Any]) -> list[Document]:
    found = [document for example in examples for document in find_documents(str(example), Path(), None, print)]
    if not any(source in document.layers or getattr(document.opener, "name", "") == source.name for document in found):
        raise ConformanceError(f'it needs sources that it reads: options={{"{source.name}": {{"examples": [...]}}}}')
    return found


def same_answers(function: Function, examples: Sequence[Any]) -> None:
    """It keeps to its signature, and answers alike when it is asked again or in another process."""
    for arguments in examples:
        try:
            on_values(function, arguments)
        except EvaluationError as error:
            raise ConformanceError(f"on {arguments!r}, {error.problem}") from error
    answers, copy = _answers(function, examples), pickle.loads(pickle.dumps(function))
    if not answers:
        raise ConformanceError(f'it fails on all samples; give options={{"{function.name}": {{"examples": [...]}}}}')
    for arguments, answer in reversed(answers):
        if not answer == _answer(function, arguments) == _answer(copy, arguments):
            raise ConformanceError(f"it gives another answer for {arguments!r} when it is asked again")


def both_forms(function: Function, examples: Sequence[Any]) -> None:
    """`on_columns` gives what `scalar` gives, and no answer where that fails."""
    calls = [(arguments, _answer(function, arguments)) for arguments in _calls(function, examples)]
    batches = [*([call] for call in calls), [call for call in calls if call[1] is not None]]
    for batch in filter(None, batches if function.on_columns else ()):
        columns = [pa.array(column, pa.large_string()) for column in zip(*(call[0] for call in batch), strict=True)]
        try:
            found = on_columns(function, columns).to_pylist()
        except NotFastError as error:
            if error.__cause__ and batch[0][1] is not None:
                raise ConformanceError(f"on_columns fails where scalar does not: {error.__cause__!r}") from error
            continue
        for (arguments, answer), item in zip(batch, found, strict=True):
            if answer != ([] if item is None else [item]):
                scalar = "fails" if answer is None else f"gives {(answer or [None])[0]!r}"
                raise ConformanceError(f"for {arguments!r}, on_columns gives {item!r} and scalar {scalar}")


def _calls(function: Function, examples: Sequence[Any]) -> Iterator[Any]:
    def samples(type_: str) -> list[Any]:
        singles = _SAMPLES[type_.rstrip("?*")]
        return [singles, singles[:1], []] if type_.endswith("*") else [*singles, None]

    yield from examples
    yield from islice(product(*map(samples, function.parameters)), _MOST_CALLS)


def _answers(function: Function, examples: Sequence[Any]) -> list[tuple[Any, list[Any]]]:
    answers = ((arguments, _answer(function, arguments)) for arguments in _calls(function, examples))
    return [(arguments, answer) for arguments, answer in answers if answer]


def _answer(function: Function, arguments: Any) -> list[Any] | None:
    with suppress(EvaluationError):
        return on_values(function, arguments)
    return None


INPUT_CHECKS: dict[str, Sequence[Any]] = {"source": (well_formed, same_bytes), "function": (same_answers, both_forms)}
