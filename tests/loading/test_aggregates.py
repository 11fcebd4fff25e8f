"""Aggregates, values along a chain of joins, and empty variables."""

import random

import pytest
from hypothesis import settings

import aggregate_worlds
import xarframe
from outside_readers import saxon


@pytest.mark.parametrize("seed", range(4))
def test_random_queries_agree_with_saxon(seed):
    for number in range(settings().max_examples):
        rng = random.Random(f"{seed} {number}")
        document, world = aggregate_worlds.document(rng), aggregate_worlds.World(rng)
        processor = saxon().new_xquery_processor()
        processor.set_context(xdm_item=saxon().parse_xml(xml_text=document))
        answer = processor.run_query_to_value(query_text=world.xquery()).head.string_value
        expected = sorted(sorted(record.split()) for record in answer.split(";")[:-1])
        found = xarframe.load(world.spec(), document.encode()).transactions()
        assert sorted(map(sorted, found)) == expected, (world.spec(), document)
