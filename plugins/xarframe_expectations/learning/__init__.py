"""`learn`: a sample proposes, a model of false alarms chooses, and all the documents verify."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from xarframe.plugin import InputError, Run, counted
from xarframe.plugin.exporting import SpecError, load_spec
from xarframe.plugin.nodes import Check, NodeReader, Sources, check, output_file
from xarframe_expectations.checking import findings_table
from xarframe_expectations.learning.candidates import Policy
from xarframe_expectations.learning.proposals import propose, values_of
from xarframe_expectations.learning.risk import Risk
from xarframe_expectations.learning.sample import Sample
from xarframe_expectations.learning.text import contract_text
from xarframe_expectations.learning.verifying import verified

SAMPLE_BYTES = 12_000_000

_ENOUGH_RECORDS, _MOST_ERRORS_TOLD = 200, 10


@dataclass(frozen=True, repr=False)
class LearntContract:
    """`text` is the YAML. `errors` are the exceptions in the history, with the columns of a check's violations."""

    text: str
    errors: pa.Table
    notes: tuple[str, ...]
    _data: Mapping[str, Any] = field(compare=False)
    _files: tuple[str, ...] = field(compare=False)

    def save(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        if not overwrite:
            refuse_to_overwrite(Path(path))
        text = self.text
        if dtd := self._data.get("dtd"):  # a spec names it from its own folder
            text = text.replace(dtd, Path(os.path.relpath(dtd, Path(path).parent)).as_posix(), 1)
        with output_file(Path(path), self._files) as stream:
            stream.write(text.encode())

    def check(self, sources: Sources, **keywords: Any) -> Check:
        """As `xarframe.check` would with the saved contract."""
        return check(self._data, sources, **keywords)

    def __str__(self) -> str:
        return self.text

    __repr__ = __str__


def refuse_to_overwrite(path: Path) -> None:
    if path.is_file() and path.stat().st_size:
        raise SpecError(f"{path} exists, and may have been edited", hint="Choose another name, or add --overwrite.")


def open_documents(sources: Sources, given: Mapping[str, Any], run: Run) -> tuple[NodeReader, dict[str, Any]]:
    """Also the keys that a contract needs to read them."""
    settings = {key: os.fspath(value) for key, value in given.items() if value is not None}
    return NodeReader([] if sources is None else sources, load_spec(settings), run), settings


def learn_contract(sources: Sources, given: Mapping[str, Any], run: Run) -> LearntContract:
    reader, settings = open_documents(sources, given, run)
    sample, policy = Sample.of(reader, SAMPLE_BYTES), Policy()
    if not sample.top.is_listed:
        raise InputError("the documents have too many different roots to learn from")
    proposals = propose(sample, values := values_of(sample), policy, run)
    records = round(sample.records / sample.share)
    risk = Risk(proposals.candidates, proposals.misses, records, sum(own.has_long_tail for own in values.values()))
    settings |= {"namespaces": sample.namespaces} | ({"decimal": ","} if proposals.point == "," else {})
    outline, survey = verified(sample.top, proposals.candidates, risk.choose, settings, policy, reader)
    errors = survey.findings(rule for rule in outline.rules if survey.verdicts[rule].exceptions)
    places: dict[int, list[str]] = {}
    for error in errors:
        for number in error.rules:
            name = Path(error.file).name if Path(error.file).is_absolute() else error.file
            places.setdefault(number, []).append(f"{name}:{error.line}")

    about = "about " * (sample.share < 1)
    remarks = [f"Learnt from {about}{counted(records, 'record')} in {counted(len(reader.documents), 'document')}."]
    if left_out := len({*proposals.candidates} - {*outline.chosen}):
        why = "That is little history, so" if records < _ENOUGH_RECORDS else "To spare false alarms,"
        fitting = counted(len(proposals.candidates), "assertion")
        remarks[0] += f" {why} {left_out:,} of {fitting} that fit it were loosened or left out."
    elif records < _ENOUGH_RECORDS:
        remarks[0] += " That is little history; more would give a stricter contract."
    run.note(f"{remarks[0][0].lower()}{remarks[0][1:-1]}")
    if unlisted := [path.text for path in sample.top.walk() if not path.is_listed]:
        run.warn(f"nothing was learnt below {unlisted[0]}, where there are too many names or levels")
    if errors:
        run.warn(f"the history has {counted(len(errors), 'likely error')}, which the contract refuses")
    for error in errors[:_MOST_ERRORS_TOLD]:
        run.note(f"{error.file}:{error.line}  {error.path}  {error.reason}")
    remarks.append("A comment counts the nodes that its line held for. Edit as you like.")
    text, table = contract_text(outline, survey, places, remarks), findings_table(errors).drop_columns("score")
    return LearntContract(text, table, tuple(run.notes), outline.spec().as_dict(), tuple(reader.files))
