"""`xarframe.load`, `xarframe.profile` and `xarframe.mine`"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from xarframe.api.choice import MinerLike, choose_miner
from xarframe.api.classes import Dataset, Result
from xarframe.api.keywords import require_run_options, take_run_options
from xarframe.errors import Place, SpecError
from xarframe.loading import load_dataset
from xarframe.query import compile_query
from xarframe.reading.plan import Purpose
from xarframe.runtime.run import Run, RunOptions
from xarframe.sources.documents import Source
from xarframe.sources.forms import OneSource, Sources, listed
from xarframe.sources.sniffing import names_documents
from xarframe.spec import Spec, SpecLike, load_spec

if TYPE_CHECKING:
    from xarframe.api.profiling import Profile


def load(spec: SpecLike, sources: Sources = None, **how: Unpack[RunOptions]) -> Dataset:
    """Read the documents once. `spec` is a YAML file or a dict; `sources` replace the spec's.

    The keywords are `jobs`, `limits`, `progress`, `cache`, `skip_bad_files`, `strict` and `scheduler`.
    """
    require_run_options("load", how)
    loaded = load_spec(spec)
    query = compile_query(loaded)
    with Run.started(how) as run:
        return Dataset._of(load_dataset(loaded, query, listed(sources), run))


def profile(sources: Sources, encoding: str | None = None, **how: Unpack[RunOptions]) -> "Profile":
    """What is in the documents, and a draft of a spec for them. The keywords are those of `load`."""
    require_run_options("profile", how)
    return _profile(listed(sources) or [], encoding, how, may_sample=False)


def _profile(sources: Sequence[Source], encoding: str | None, how: RunOptions, may_sample: bool) -> "Profile":
    from xarframe.api.profiling import Profile

    load_spec({"encoding": encoding})  # refuses an unknown encoding
    with Run.started(how) as run:
        return Profile.of(sources, encoding, run, may_sample)


def mine(spec: SpecLike | OneSource, sources: Sources = None, miner: MinerLike = None, **options: Any) -> Result:
    """Read the documents and run a miner, by default the spec's first. Given documents for a spec, draft one.

    `miner` is a name or a `Miner`. The keywords are its options, which override the spec's, and those of `load`.
    """
    how = take_run_options(options)
    return mine_spec(spec, sources, miner, options, {}, how)


def mine_spec(
    spec: SpecLike | OneSource,
    sources: Sources,
    miner: MinerLike,
    options: Mapping[str, Any],
    places: Mapping[str, Place],
    how: RunOptions,
    encoding: str | None = None,
) -> Result:
    """`places` says where the user typed the options. `encoding` overrides the spec's."""
    given = listed(sources)
    if isinstance(spec, Mapping) or (isinstance(spec, str | os.PathLike) and not names_documents(os.fspath(spec))):
        return _mine(load_spec(spec).with_encoding(encoding), given, miner, options, places, how)
    given = [*(listed(spec) or []), *(given or [])]
    drafted = _profile(given, encoding, how, may_sample=True)
    draft = drafted.spec
    if options.get("find", "rules") != "rules":  # the draft's options all choose among rules
        draft["mine"] = dict.fromkeys(draft["mine"])
    try:
        return _mine(load_spec(draft), None if "source" in draft else given, miner, options, places, how, drafted)
    except SpecError as error:
        # The user has no spec to look at, and may ask for a field that the draft left out.
        place = None if error.place and error.place.file.startswith("spec[") else error.place
        advice = f"The draft has the fields {', '.join(draft['return'])}; `xarframe profile -o` saves it for editing."
        raise SpecError(error.message, place, f"{error.hint}\n{advice}".lstrip()) from None


def _mine(
    spec: Spec,
    sources: Sequence[Source] | None,
    miner: MinerLike,
    options: Mapping[str, Any],
    places: Mapping[str, Place],
    how: RunOptions,
    drafted: "Profile | None" = None,
) -> Result:
    query = compile_query(spec)
    choice = choose_miner(spec, miner, options, places)
    purpose = Purpose(lists_nodes=choice.miner.view == "nodes")
    query = replace(query, fields=()) if drafted and purpose.lists_nodes else query
    with Run.started(how) as run:
        run.notes += drafted.remarks(with_fields=not purpose.lists_nodes) if drafted else []
        in_partitions = bool(run.client and choice.miner.on_partitions and choice.miner.on_partitions(choice.options))
        dataset = load_dataset(spec, query, sources, run, in_partitions=in_partitions, purpose=purpose)
        try:
            return Result._of(choice.mine(Dataset._of(dataset), run))
        finally:
            if dataset._partitioned is not None:  # or the result would keep the workers' memory
                dataset._partitioned.parts.clear()
