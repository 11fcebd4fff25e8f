"""Loads a saved result, and writes results, checks and predictions to files, streams and text."""

import io
import shutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any, ClassVar

from xarframe.api.explain import gather_evidence
from xarframe.api.outputs import inputs_of, output_file, output_path
from xarframe.hookspecs import Content, WriteOptions, Writer
from xarframe.registry import registry
from xarframe.result.blame import ContractError, blaming
from xarframe.result.folders import for_folder
from xarframe.result.presentation import Presentation
from xarframe.result.result import ResultData
from xarframe.result.saved import read_result
from xarframe.sources.forms import PathLike


def saved_result(path: PathLike) -> ResultData:
    result = read_result(Path(path), _ask_its_miner)
    if (miner := registry().miners.get(result.miner)) is None:
        return result
    shown = miner.presentation if result.presentation == Presentation() else result.presentation  # as in format 1
    return replace(result, describe=miner.describe, presentation=shown)


def _ask_its_miner(result: ResultData) -> Iterable[Any]:
    miner = registry().miners.get(result.miner)
    return miner.find_damage(result) if miner and miner.find_damage else ()


def save_result(result: ResultData, path: PathLike, format: str | None = None, table: str | None = None) -> None:
    writer = registry().writer(format, file := output_path(path))
    with output_file(file, inputs_of(result)) as stream:
        write_result(result, writer, stream, WriteOptions(table, rows=sys.maxsize), file)


def write_result(
    result: ResultData, writer: Writer, stream: IO[bytes], options: WriteOptions, file: Path | None = None
) -> None:
    """`file` is where the stream leads, if that is known."""
    result.table(options.table)  # an unknown table is the user's mistake, not the writer's
    result = for_folder(result, file.parent if file else Path())
    with blaming(f"the writer {writer.name}"):
        numbers = [*writer.explains(result)] if writer.explains else []
    write_content(result, writer, stream, replace(options, evidence=gather_evidence(result, numbers)))


def write_content(content: object, writer: Writer, stream: IO[bytes], options: WriteOptions) -> None:
    with blaming(f"the writer {writer.name}"):
        writer.write(content, stream, options)
        if stream.closed:
            raise ContractError("it closed the stream; call detach() on a TextIOWrapper, or write bytes")


def result_text(result: ResultData) -> str:
    options = WriteOptions(width=shutil.get_terminal_size((120, 24)).columns)
    return _as_text(lambda stream: write_result(result, registry().writer("table"), stream, options))


@dataclass(frozen=True, repr=False)
class Writable(ABC):
    """What `check` or `predict` found."""

    files: tuple[str, ...] = field(kw_only=True, compare=False)  # what was read, and so is not overwritten

    _kind: ClassVar[Content]

    @abstractmethod
    def _content(self) -> object:
        """What the writers that accept its `_kind` get."""

    def write(self, stream: IO[bytes], format: str = "text") -> None:
        write_content(self._content(), registry().writer(format, None, self._kind), stream, WriteOptions())

    def save(self, path: PathLike, format: str | None = None) -> None:
        """Write a file, by default in the format that its ending names. An earlier one stays until this is whole."""
        name = registry().writer(format, file := output_path(path), self._kind).name
        with output_file(file, self.files) as stream:
            self.write(stream, name)

    def __str__(self) -> str:
        return _as_text(self.write)


def _as_text(write: Callable[[IO[bytes]], None]) -> str:
    write(stream := io.BytesIO())
    return stream.getvalue().decode().rstrip()
