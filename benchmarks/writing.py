"""A million rules to files, and back."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet as pq

import xarframe
from harness import Row, measure, read_baskets, require_equal

MIN_COUNT, CONFIDENCE = 2400, 0.9
SIDES = ("antecedent", "consequent")


def require_same_data(ours, theirs, what):
    """pandas writes at most 15 decimals to JSON, and both write infinity there as null."""
    require_equal(ours.column_names, theirs.column_names, what)
    for name in ours.column_names:
        if pa.types.is_floating(ours[name].type):
            left, right = (np.nan_to_num(table[name].to_numpy(), nan=np.inf, posinf=np.inf) for table in (ours, theirs))
            require_equal(np.allclose(left, right, rtol=1e-14, atol=1e-14), True, f"{name} in {what}")
        else:
            require_equal(ours[name].cast(theirs[name].type), theirs[name], f"{name} in {what}")


def read_records(path):
    return pyarrow.json.read_json(pa.BufferReader(path.read_bytes()[1:-1].replace(b"},{", b"}\n{")))


def compare(names, folder):
    dataset = xarframe.Dataset.from_transactions(read_baskets("chess"))
    result = dataset.mine("apriori", min_count=MIN_COUNT, min_confidence=CONFIDENCE)
    lists = {side: result.rules[side].cast(pa.list_(pa.string())).to_pylist() for side in SIDES}
    frame = result.rules.drop_columns(SIDES).to_pandas()
    with_lists = pd.concat([pd.DataFrame(lists), frame], axis=1)
    with_texts = pd.concat([pd.DataFrame({side: [*map(json.dumps, lists[side])] for side in SIDES}), frame], axis=1)
    peers = {
        "csv": lambda path: with_texts.to_csv(path, index=False),
        "json": lambda path: with_lists.to_json(path, orient="records", double_precision=15),
        "parquet": lambda path: with_lists.to_parquet(path),
    }
    readers = {
        "csv": (pyarrow.csv.read_csv, pyarrow.csv.read_csv),
        "json": (lambda path: xarframe.load_result(path).rules, read_records),
        "parquet": (pq.read_table, pq.read_table),
    }
    for name in names:
        own, other = folder / f"ours.{name}", folder / f"theirs.{name}"
        ours, _ = measure(lambda own=own: result.save(own), repeats=3)
        theirs, _ = measure(lambda peer=peers[name], other=other: peer(other), repeats=1 if name == "csv" else 2)
        require_same_data(readers[name][0](own), readers[name][1](other), name)
        yield Row(f"{len(result.rules):,} rules to {name}", ours, theirs, f"{own.stat().st_size / 1e6:.0f} MB")
    if "json" in names:
        ours, loaded = measure(lambda: xarframe.load_result(folder / "ours.json"), repeats=2)
        require_equal(loaded, result, "the loaded result")
        theirs, _ = measure(lambda: pd.read_json(folder / "theirs.json", orient="records"), repeats=1)
        yield Row("The same, loaded from json", ours, theirs)


def text_files(folder):
    """pandas starts from a finished frame. For CSV its lists are text already, which is not timed."""
    return compare(["csv", "json"], folder)


def parquet(folder):
    """pandas starts from a finished frame."""
    return compare(["parquet"], folder)
