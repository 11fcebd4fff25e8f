from fractions import Fraction
from itertools import product

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import brute_force
import xarframe
from join_worlds import items_of, worlds

value_sets = st.frozensets(st.sampled_from("123"), max_size=2)
subtree_lists = st.lists(st.tuples(value_sets, value_sets, st.booleans()), max_size=3).map(
    lambda drawn: [(frozenset("1"), frozenset("1"), False), *drawn]
)


@given(worlds(), st.integers(1, 3), brute_force.shares, st.none() | st.integers(1, 4))
def test_discovered_rules_match_brute_force(both_kernel_modes, tmp_path, world, min_count, confidence, length):
    counted = world.counted()
    expected = brute_force.frequent(counted.itemsets, min_count, length)
    options = {"min_count": min_count, "min_confidence": confidence, "max_length": length, "max_consequent": 2}
    result = xarframe.mine(world.spec(tmp_path), miner="xar", **options)
    assert result.records == len(world.records())
    assert brute_force.itemsets_of(result) == expected
    assert brute_force.rules_of(result) == brute_force.rules(expected, confidence, 2, lambda *s: counted.of_rule(*s)[0])
    counted.assert_units(result)


@given(worlds(plain=True))
def test_the_papers_measures_count_distinct_tuples(tmp_path, world):
    def support(items):
        variables = {0, *(int(item[1]) for item in items)}
        for variable in reversed(range(1, len(world.ties))):
            if variable in variables:
                variables.add(world.ties[variable][0])
        rows = (row for rows in world.records() for row in rows if items_of(row) >= {*items})
        tuples = {tuple(row[variable] for variable in sorted(variables)) for row in rows}
        return Fraction(len(tuples), max(len(world.on_path(variable)) for variable in variables))

    result = xarframe.mine(world.spec(tmp_path), miner="xar", min_support=0.3, max_length=2, paper_measures=True)
    assume(len(result.rules))
    for rule in result.rules.to_pylist():
        whole, left = support(rule["antecedent"] + rule["consequent"]), support(rule["antecedent"])
        assert (rule["xar_support"], rule["xar_confidence"]) == (float(whole), float(whole / left))
        assert rule["holds"] == (whole >= Fraction(3, 10) and whole / left >= Fraction(1, 2))


SHAPES = {
    "one value in three subtrees": ({"a": "k=x", "b": "k=x", "c": "j=x"}, None),
    "a chain": ({"a": "k=x", "b": "k=x j=y", "c": "k=y"}, None),
    "branches": ({"a": "k=x j=y", "b": "k=x", "c": "j=y"}, None),
    "a composite key": ({"a": "k=x j=y", "b": "k=x j=y"}, None),
    "one value twice in a subtree": ({"a": "k=x j=x", "b": "k=x"}, None),
    "a value in one subtree only": ({"a": "k=x j=y", "b": "k=x"}, None),
    "a restricted value": ({"a": "k=x", "b": "j=x"}, "2"),
}


@pytest.mark.parametrize("shape", SHAPES)
@given(st.lists(st.fixed_dictionaries(dict.fromkeys("abc", subtree_lists)), min_size=1, max_size=2))
def test_written_rules_match_brute_force(write, shape, documents):
    mentions, unwanted = SHAPES[shape]

    def xml(name, k, j, is_good):
        keys = "".join(f"<{tag}>{key}</{tag}>" for tag, own in (("k", k), ("j", j)) for key in sorted(own))
        return f'<{name} good="{is_good}">{keys}</{name}>'

    def answers(names):
        found = set()
        for number, document in enumerate(documents):
            for x, y, *chosen in product("123", "123", *(enumerate(document[name]) for name in names)):
                if x != unwanted and all(
                    own[2]
                    and all({"x": x, "y": y}[test[2]] in own["kj".index(test[0])] for test in mentions[name].split())
                    for name, (_, own) in zip(names, chosen, strict=True)
                ):
                    found.add(tuple((number, index) for index, _ in chosen))
        return found

    def pattern(names):
        tests = [f"${name}/{test[0]} = ${test[2]}" for name in names for test in mentions[name].split()]
        tests += [f'${name}/@good = "True"' for name in names] + ([f"$x != {unwanted}"] if unwanted else [])
        return {"for": {f"${name}": f"/r/{name}" for name in names}, "where": tests}

    sources = [
        write(f"{number}.xml", f"<r>{''.join(xml(name, *own) for name in document for own in document[name])}</r>")
        for number, document in enumerate(documents)
    ]
    patterns = {name: pattern([name]) for name in mentions}
    spec = {"source": sources, "patterns": patterns, "rules": [f"a => {' and '.join([*mentions][1:])}"]}
    (rule,) = xarframe.mine(spec, miner="xar").rules.to_pylist()
    sizes = [sum(len(document[name]) for document in documents) for name in mentions]
    whole = answers(list(mentions))
    assert rule["count"] == len({answer[0] for answer in whole})
    assert rule["antecedent_count"] == len(answers(["a"]))
    assert (rule["support"], rule["xar_support"]) == (rule["count"] / sizes[0], len(whole) / max(sizes))

    *middle, last = [*mentions][1:]
    spec["rules"] = ["a => not b", "not(b), a => a", f"a => {' and '.join([f'not {last}', *middle])}"]
    firsts = [{answer[0] for answer in answers(names)} for names in (["a"], ["a", "b"], ["a", *middle], [*mentions])]
    lacking = len(firsts[0] - firsts[1])
    expected = [(lacking, len(firsts[0])), (lacking, lacking), (len(firsts[2] - firsts[3]), len(firsts[0]))]
    assert [(rule["count"], rule["antecedent_count"]) for rule in xarframe.mine(spec).rules.to_pylist()] == expected


RECALLS = {
    "order": {"for": {"$o": "/r/o"}, "where": "$o/p = $p"},
    "recalled": {"for": {"$r": "/r/recall"}, "where": "$r/@p = $p"},
}


def test_a_negated_pattern_is_explained_checked_and_saved(write):
    old = write("old.xml", '<r><recall p="x"/>\n<o><p>a</p></o></r>')
    new = write("new.xml", '<r><recall p="x"/>\n<o><p>a</p></o>\n<o><p>a</p><p>x</p></o></r>')
    spec = {"patterns": RECALLS, "rules": "order => not recalled"}
    xarframe.mine(spec, old).save("r.json")
    for rules in (spec, "r.json"):
        assert xarframe.check(rules, old).passed
        assert str(xarframe.check(rules, new)).startswith(
            "new.xml:3  /r/o[2]  rule 1: has order; expected not recalled"
        )
    found = (result := xarframe.mine(spec, new)).explain(1)
    assert [[record.line for record in side] for side in (found.supporting, found.exceptions)] == [[2], [3]]
    assert result.rules["consequent"].to_pylist() == [["not recalled"]]


@pytest.mark.parametrize(
    ("rule", "problem"),
    [
        ("not order => recalled", "needs a pattern that is not negated"),
        ("order => not recaled", 'Did you mean "recalled"'),
        ("order => not (order and recalled)", "`not` negates one pattern"),
    ],
)
def test_what_a_negation_cannot_mean_is_refused(rule, problem):
    with pytest.raises(xarframe.SpecError, match=problem):
        xarframe.mine({"patterns": RECALLS, "rules": rule}, b"<r/>")


def test_a_written_rule_can_enter_a_nested_variable_from_outside(write):
    write("d.xml", '<r><p id="1"/><p id="2"/><p id="3"/><o rush="y"><l p="1"/><l p="2"/></o><o><l p="3"/></o></r>')
    patterns = {
        "product": {"for": {"$p": "/r/p"}, "where": "$p/@id = $x"},
        "rushed": {"for": {"$o": "/r/o", "$l": "$o/l"}, "where": ["$l/@p = $x", '$o/@rush = "y"']},
    }
    spec = {"source": "d.xml", "patterns": patterns, "rules": ["product => rushed", "rushed => product"]}
    result = xarframe.mine(spec, miner="xar", min_confidence=0.7)
    rows = [(rule["count"], rule["antecedent_count"], rule["holds"], rule["lift"]) for rule in result.rules.to_pylist()]
    assert rows == [(2, 3, False, None), (1, 1, True, None)]
    assert (result.records, len(result.itemsets)) == (None, 0)


def test_a_value_is_a_number_if_one_mention_is(write):
    write("d.xml", '<r><a k="007"/><a k="8"/><b k="7"/><b k="8"/></r>')
    patterns = {
        "p": {"for": {"$a": "/r/a"}, "where": "$a/@k = $x"},
        "q": {"for": {"$b": "/r/b"}, "where": "number($b/@k) = $x"},
    }
    result = xarframe.mine({"source": "d.xml", "patterns": patterns, "rules": "p => q"}, miner="xar")
    assert result.rules["count"].to_pylist() == [2]


def test_a_huge_many_to_many_join_is_never_built(write):
    rows = "".join(f'<a k="1" v="{n % 2}"/><b k="1" v="{n % 3}" w="{n % 3}"/>' for n in range(50_000))
    spec = {
        "source": write("d.xml", f"<r>{rows}</r>"),
        "for": {"$a": "/r/a", "$b": "/r/b"},
        "where": "$a/@k = $b/@k",
        "return": {"a": "$a/@v", "v": "$b/@v", "w": "$b/@w"},
    }
    result = xarframe.mine(spec, miner="xar", min_count=1, paper_measures=True)
    found = brute_force.itemsets_of(result)
    assert found[frozenset({"a=0", "v=1", "w=1"})] == 25_000
    assert frozenset({"v=1", "w=2"}) not in found
    assert max(result.itemsets["xar_support"].to_pylist()) == 16_667


def test_an_empty_result_under_group_by_points_to_apriori(write):
    write("d.xml", '<r><l o="1" p="a"/><l o="1" p="b"/></r>')
    spec = {"source": "d.xml", "for": {"$l": "/r/l"}, "group by": "$l/@o", "return": {"p": "$l/@p"}}
    assert "use the miner apriori" in xarframe.mine(spec, miner="xar").notes[-1]
    assert len(xarframe.mine(spec, miner="apriori").rules) == 2
