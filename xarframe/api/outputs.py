"""Opens a file for output, unless it is one of the inputs."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import IO

from xarframe.api.saved_query import mined_sources, saved_spec
from xarframe.errors import InputError, SpecError
from xarframe.query import compile_query
from xarframe.result.result import ResultData
from xarframe.runtime.files import replacing
from xarframe.sources.discovery import find_documents, find_targets
from xarframe.sources.forms import PathLike

_DTD = re.compile(rb"(?:\xef\xbb\xbf|\s|<!--.*?-->|<\?.*?\?>)*+<!(?:ENTITY|ATTLIST|ELEMENT|NOTATION|\[)", re.DOTALL)
_START_OF_A_DTD_BYTES = 1 << 18


def output_path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise SpecError(f"save() takes the path of a file, not {type(path).__name__}")
    return Path(path)


def output_file(path: Path, inputs: Iterable[str]) -> AbstractContextManager[IO[bytes]]:
    """`inputs` are files, folders and globs. They are looked at only if the file exists."""
    if os.path.isfile(path):
        output = os.stat(path)
        if _is_a_dtd(path) or any(os.path.samestat(output, os.stat(file)) for file in _files_of(inputs)):
            raise SpecError(f"{path} is an input, so it is not overwritten", hint="Give the output another name.")
    return replacing(path)


def inputs_of(result: ResultData, sources: Sequence[str] = ()) -> Iterator[str]:
    """What a result was mined from, or else `sources`, with what doc() and collection() reach from there."""
    if result.dataset is not None:
        yield from result.dataset.files
    elif result.spec is not None:
        # A saved result does not list its files, so they are sought again.
        yield from (names := sources or mined_sources(result))
        with suppress(SpecError):  # a spec that cannot run reaches nothing
            spec = saved_spec(result)
            yield from spec.dtd_files()
            folders = {spec.folder, *(Path(file).parent for file in _files_of(names))}
            for origin in {variable.origin for variable in compile_query(spec).variables() if variable.origin.target}:
                for folder in folders:
                    with suppress(InputError):  # the target is gone
                        yield from (
                            target.path for target in find_targets(origin, folder, spec.folder, None, lambda _: None)
                        )


def _is_a_dtd(path: Path) -> bool:
    """Any DTD is taken for an input, since finding those of the documents would mean opening them all."""
    with suppress(OSError), path.open("rb") as file:
        return bool(_DTD.match(file.read(_START_OF_A_DTD_BYTES)))
    return False


def _files_of(sources: Iterable[str]) -> Iterator[str]:
    """Only folders go to `find_documents`, which would read a pipe a second time."""
    for name in map(os.path.expanduser, sources):
        if os.path.isfile(name):
            yield name
        elif os.path.isdir(name):
            with suppress(InputError):  # it holds no documents
                documents = find_documents(name, Path(), None, lambda _: None)
                yield from filter(os.path.isfile, (document.path for document in documents))
        elif not os.path.exists(name):
            yield from _files_of(filter(os.path.exists, glob.glob(name, recursive=True)))
