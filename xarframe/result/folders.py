"""Keeps the absolute paths of this machine out of all that is written, and finds the documents again from a file."""

import glob
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
from xxhash import xxh3_128_hexdigest

from xarframe.columns.arrays import to_texts
from xarframe.errors import Note
from xarframe.result.result import ResultData

_TARGET = re.compile(r"""(\b(?:doc|collection)\s*\(\s*(["']))(.*?)\2""")
_WILD = re.compile(r"[*?[].*", re.DOTALL)


def for_folder(result: ResultData, folder: Path) -> ResultData:
    """The result as it is written into a folder. Its paths lead from there, or else from the working folder."""
    if result.spec is None or not result.provenance:
        return result
    start, sources = Path(result.provenance["working_folder"]), result.spec.get("source", [])
    in_full = [str(start / os.path.expanduser(source)) if source != "-" else source for source in sources]
    if any(map(os.path.isabs, sources)) and all(_way(source, folder) for source in in_full):
        start, sources = folder.absolute(), in_full
    spec = {**result.spec, **({"source": [_relative(source, start) for source in sources]} if sources else {})}
    ways = {"working_folder": _way(str(start), folder), "spec_folder": _way(result.provenance["spec_folder"], start)}
    provenance = {**{name: way or "" for name, way in ways.items()}, "checksum": result.provenance["checksum"]}
    if (targets := _relative_targets(result)) or None in (*ways.values(), *(_way(source, start) for source in sources)):
        provenance["note"] = xxh3_128_hexdigest(_in_full(result))
    copy = _with_targets(replace(result, spec=spec), targets)
    return replace(
        without_folders(result), spec=copy.spec, variables=copy.variables, provenance=provenance, original=result
    )


def leave_note(result: ResultData) -> None:
    """Keep on this machine the paths that a copy from `for_folder` cannot tell, for when it is loaded here again."""
    if result.original and (file := _note_of(result)):
        with suppress(OSError):  # the user can still name the documents
            file.parent.mkdir(0o700, parents=True, exist_ok=True)
            file.write_bytes(_in_full(result.original))


def as_found_in(result: ResultData, folder: Path) -> ResultData:
    """A result that was read from a folder, with its own folders in full. Format 1 has them so already."""
    if result.spec is None or not result.provenance or os.path.isabs(result.provenance["working_folder"]):
        return result
    way, sources = result.provenance["working_folder"], result.spec.get("source", [])
    provenance = result.provenance
    with suppress(OSError, ValueError):
        if file := _note_of(result):
            in_full, folders, targets = json.loads(file.read_bytes())
            result = _with_targets(result, {short: full for full, short in targets.items()})
            if not in_full or leads_somewhere(in_full[0], Path(folders["working_folder"])):
                spec = {**(result.spec or {}), **({"source": in_full} if in_full else {})}
                return replace(result, spec=spec, provenance={**folders, "checksum": provenance["checksum"]})
    start = Path(os.path.normpath(folder.resolve() / way))
    # The file may have been moved, or sent to its folder by the shell.
    if not way or (sources and not leads_somewhere(sources[0], start)):
        start = Path.cwd()
    spec_folder = os.path.normpath(start / os.path.expanduser(provenance["spec_folder"]))
    return replace(result, provenance={**provenance, "working_folder": str(start), "spec_folder": spec_folder})


def without_folders(result: ResultData) -> ResultData:
    """With no absolute path in its notes, and in its list of skipped files."""
    hide, tables = hiding(result), dict(result.tables)
    if "skipped" in tables:
        columns = tables["skipped"].to_pydict().items()
        tables["skipped"] = pa.table({name: to_texts([*map(hide, texts)]) for name, texts in columns})
    return replace(result, notes=tuple(Note(hide(note)) for note in result.notes), tables=tables)


def hiding(result: ResultData) -> Callable[[str], str]:
    """A function that makes the paths of the result's files relative, wherever they stand in a text."""
    if result.spec is None or not result.provenance:
        return str
    start = Path(result.provenance["working_folder"])
    folders = {str(start), result.provenance["spec_folder"], *_folders_of(result.spec, start)}
    folders = {os.path.join(spelling, "") for folder in folders for spelling in (folder, os.path.realpath(folder))}
    known = "|".join(re.escape(folder) for folder in sorted(folders, key=len, reverse=True) if not _is_root(folder))
    pattern = rf"(?<![\w./\\~$)\]*])({known})([^/\\:]*)"

    def shortened(match: re.Match[str]) -> str:
        # An XPath can start like a folder, as /data/row does.
        if os.path.isdir(match[1]) and not any(map(match[2].startswith, os.listdir(match[1]))):
            return match[0]
        way = _way(match[1], start) or os.curdir
        return match[2] if way == os.curdir else os.path.join(way, match[2])

    return (lambda text: re.sub(pattern, shortened, text) if os.sep in text else text) if known else str


def _relative_targets(result: ResultData) -> dict[str, str]:
    """Each absolute path in a doc() or collection(), as it would be written beside the first source."""
    assert result.spec is not None and result.provenance is not None
    paths = {match[3] for match in _TARGET.finditer("\n".join(_texts(result.spec))) if os.path.isabs(match[3])}
    folder = Path(result.provenance["spec_folder"])
    for source in result.spec.get("source", [])[:1] if paths else ():
        first = Path(result.provenance["working_folder"], os.path.expanduser(source))
        folder = first if first.is_dir() else Path(os.path.dirname(_WILD.sub("", str(first))))
    return {path: _relative(path, folder) for path in sorted(paths)}


def _texts(part: Any) -> Iterator[str]:
    if isinstance(part, str):
        yield part
    elif isinstance(part, dict | list):
        yield from (text for member in (part.values() if isinstance(part, dict) else part) for text in _texts(member))


def _with_targets(result: ResultData, targets: Mapping[str, str]) -> ResultData:
    def changed(part: Any) -> Any:
        if isinstance(part, str):
            return _TARGET.sub(lambda match: f"{match[1]}{targets.get(match[3], match[3])}{match[2]}", part)
        if isinstance(part, dict):
            return {key: changed(member) for key, member in part.items()}
        return [*map(changed, part)] if isinstance(part, list) else part

    return replace(result, spec=changed(result.spec), variables=changed(result.variables)) if targets else result


def _in_full(result: ResultData) -> bytes:
    assert result.spec is not None and result.provenance is not None
    folders = {name: result.provenance[name] for name in ("working_folder", "spec_folder")}
    return json.dumps([result.spec.get("source", []), folders, _relative_targets(result)]).encode()


def _note_of(result: ResultData) -> Path | None:
    if not (name := (result.provenance or {}).get("note", "")).isalnum():
        return None
    from platformdirs import user_cache_path

    return user_cache_path("xarframe") / "sources" / f"{name}.json"


def _folders_of(spec: Mapping[str, Any], start: Path) -> set[str]:
    paths = (os.path.normpath(start / os.path.expanduser(source)) for source in spec.get("source", ()))
    return {os.path.dirname(path if os.path.exists(path) else _WILD.sub("", path)) for path in paths}


def _relative(source: str, start: Path) -> str:
    return (_way(source, start) or os.path.basename(os.path.normpath(source))) if os.path.isabs(source) else source


def _way(path: str, start: Path) -> str | None:
    """The path from a folder, or from home. None if that would climb to the root, and so spell the path out."""
    if not os.path.isabs(path):
        return path
    for origin, prefix in ((start.resolve(), ""), (Path(os.path.expanduser("~")), "~")):
        shared = [ancestor for ancestor in (origin, *origin.parents) if Path(path).is_relative_to(ancestor)]
        if shared and (shared[0] == origin if prefix else not _is_root(str(shared[0]))) and not _is_root(str(origin)):
            return os.path.join(prefix, os.path.relpath(path, origin))
    return None


def _is_root(folder: str) -> bool:
    return Path(folder) == Path(folder).parent


def leads_somewhere(source: str, start: Path) -> bool:
    source = os.path.expanduser(source)
    return (start / source).exists() or any(glob.iglob(source, root_dir=start, recursive=True))
