"""The two phases: UP-Growth lists candidates under a rising border, and the records say what they are worth."""

from typing import NamedTuple

import numpy as np

from xarframe.plugin import InnerKernel, Ints, Ragged, stopped
from xarframe_tku.amounts import Ledger, utility_of
from xarframe_tku.structs import Structs
from xarframe_tku.up_tree import Forest, build_conditional_tree

CANDIDATE = np.dtype([("length", "i8"), ("count", "i8"), ("bound", "i8")])
# `candidates` and `items` are how much of the listing is used. The second phase has `checked` some candidates.
PROGRESS = np.dtype([(name, "i8") for name in ("depth", "candidates", "items", "checked", "border", "slack")])
_VISITS_PER_CALL = 20_000


class Listing(NamedTuple):
    """`heap` is a min-heap of the k highest lower bounds. It starts as zeros, so fewer than k raise nothing."""

    progress: Structs
    heap: Ints
    candidates: Structs
    items: Ints


@InnerKernel
def list_candidates(forest: Forest, listing: Listing, stop: Ints) -> bool:
    """Phase one. Goes on until all is visited, which returns True, or for a while, or until room runs out."""
    progress = listing.progress[0]
    for _ in range(_VISITS_PER_CALL):
        if progress["depth"] < 0 or stopped(stop):
            break
        depth, threshold = progress["depth"], max(progress["border"], 1)
        tree = forest.trees[depth]
        if tree["header"] == tree["end"]:
            progress["depth"] -= 1
            forest.trees[max(depth - 1, 0)]["header"] += 1
        elif forest.headers[tree["header"]]["estimate"] < threshold:
            tree["header"] += 1
        elif (
            2 * tree["nodes"] > len(forest.nodes)
            or 2 * tree["end"] > len(forest.headers)
            or progress["candidates"] == len(listing.candidates)
            or progress["items"] + depth >= len(listing.items)
        ):
            break
        else:
            _consider(forest, listing, threshold)
            build_conditional_tree(forest, depth, threshold)
            progress["depth"] += 1
    return bool(progress["depth"] < 0)


@InnerKernel
def _consider(forest: Forest, listing: Listing, threshold: int) -> None:
    """List the visited itemset if its MAU allows, and raise the border by its MIU (MC)."""
    progress = listing.progress[0]
    tree = forest.trees[progress["depth"]]
    header = forest.headers[tree["header"]]
    bound = min(header["estimate"], (tree["mau"] + header["mau"]) * header["count"])
    if bound >= threshold:
        candidate = listing.candidates[progress["candidates"]]
        candidate["length"], candidate["count"], candidate["bound"] = progress["depth"] + 1, header["count"], bound
        for depth in range(candidate["length"]):
            listing.items[progress["items"] + depth] = forest.headers[forest.trees[depth]["header"]]["item"]
        progress["candidates"] += 1
        progress["items"] += candidate["length"]
        _raise_border(listing, (tree["miu"] + header["miu"]) * header["count"])


@InnerKernel
def check_candidates(
    ledger: Ledger, itemsets: Ragged, bounds: Ints, listing: Listing, utilities: Ints, raises: bool, stop: Ints
) -> None:
    """Phase two. With `raises` (SE), the bounds must fall, and each exact utility may raise the border."""
    progress = listing.progress[0]
    for row in range(progress["checked"], len(bounds)):
        if bounds[row] < progress["border"] or stopped(stop):
            return
        utilities[row] = utility_of(ledger, itemsets, row)
        progress["checked"] += 1
        if raises:
            _raise_border(listing, utilities[row])


@InnerKernel
def _raise_border(listing: Listing, value: int) -> None:
    """Put the value in place of the least in the heap. All its values must belong to distinct itemsets."""
    heap, progress, place = listing.heap, listing.progress[0], 0
    if value <= heap[0]:
        return
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        if child + 1 < len(heap) and heap[child + 1] < heap[child]:
            child += 1
        if heap[child] >= value:
            break
        heap[place], place = heap[child], child
    heap[place] = value
    progress["border"] = max(progress["border"], heap[0] - progress["slack"])
