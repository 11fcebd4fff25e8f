"""Every built-in passes the kit."""

import pytest

import xarframe_apriori
import xarframe_constrainarm
import xarframe_id3
import xarframe_sequences
import xarframe_subgroups
import xarframe_subtrees
import xarframe_tku
import xarframe_xar
from xarframe import writers
from xarframe.registry import registry
from xarframe.testing import conformance_tests

pytestmark = pytest.mark.slow

test_formats_and_measures = conformance_tests(writers)
test_apriori = conformance_tests(
    xarframe_apriori, {"apriori": [{"top": 20}, {"min_count": 7, "max_length": 3, "search": "level-wise"}]}
)
test_constrainarm = conformance_tests(
    xarframe_constrainarm, {"constrainarm": {"each": "channel", "top_n": 4, "side": "both"}}
)
test_id3 = conformance_tests(xarframe_id3, {"id3": {"target": "channel"}})
test_sequences = conformance_tests(
    xarframe_sequences,
    {"sequences": [{"min_count": 10, "fields": "product"}, {"find": "closed", "min_count": 10, "max_gap": 2}]},
    skip=["declare-any_result", "declare-repeatability"],  # the kit has no rules of order for it
)
test_subgroups = conformance_tests(
    xarframe_subgroups,
    {"subgroups": {"target": "kind=food", "significance": 1, "top": 3, "max_length": 2}},
    skip=["thresholds"],  # the kit's `max_length` counts both sides of a rule; brute force covers the thresholds
)
test_subtrees = conformance_tests(xarframe_subtrees, {"subtrees": {"min_count": 25, "max_nodes": 4}})
test_tku = conformance_tests(xarframe_tku)
test_xar = conformance_tests(xarframe_xar, {"xar": {"min_count": 7}})


def test_no_built_in_miner_is_left_out():
    assert {f"test_{name}" for name in registry().miners} <= {*globals()}
