"""Tables of nodes hold what lxml reads, and expressions on them give what a spec's do."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import routes
from xarframe import InputError, LimitError
from xarframe.parsing.values import element_value
from xarframe.plugin import Run, clean
from xarframe.plugin.exporting import load_spec
from xarframe.plugin.nodes import NodeReader, Selector

TEXTS = st.sampled_from(
    [
        *(
            "",
            "\n ",
            "x",
            " a\n b ",
            "é€😀",
            "&lt;&amp;&gt;&quot;&apos;",
            "&#233;&#x20AC;&#x1f600;&#32;",
            "a > b",
            "a=b",
        ),
        *("<![CDATA[<a>]]]]>", "<![CDATA[]]>", "<!-- <b> - -->", "<!---->", "<?p <a> ? ?>", "<?p?>"),
    ]
)
ATTRIBUTES = st.sampled_from(
    ["", ' k="1"', ' k=\'a/>"\' j = ""\n', ' xmlns="urn:d"', ' xmlns:p="urn:q" p:k="&#10;&amp;"', ' xmlnsx="2"']
)


def element(name, attributes, parts):
    return f"<{name}{attributes}>{''.join(parts)}</{name} >" if parts else f"<{name}{attributes}/>"


def elements(inner):
    return st.builds(element, st.sampled_from(["a", "b", "p:a", "é"]), ATTRIBUTES, st.lists(inner | TEXTS, max_size=4))


DOCUMENTS = st.lists(st.recursive(elements(st.nothing()), elements, max_leaves=8), min_size=1, max_size=4).map(
    lambda parts: '<r xmlns:p="urn:p" v="1">\n' + "\n".join(parts) + "</r>"
)


def rows(batch, _):
    table, found = batch.table, []
    for node in range(len(table)):
        path = table.path(node)
        if path.parent and (table.parents[node] if path.is_attribute else node) not in table.reopened:
            nodes = table.on([path])
            nodes = nodes[nodes == node]
            value = None if table.has_elements(nodes)[0] or node in table.left_open else table.values(nodes).lists()[0]
            found.append((table.address(node), path.uri, value))
    return found


def read(source, work=rows, **keys):
    reader = NodeReader(source, load_spec(keys), Run(1))
    return [row for part in reader.revisit(work, reader.map(lambda _: None)).values() for row in part]


def rows_by_lxml(element, above=""):
    def written(own):
        return ":".join(filter(None, [own.prefix, etree.QName(own).localname]))

    rank = 1 + sum(written(own) == written(element) for own in element.itersiblings(etree.Element, preceding=True))
    path, children = f"{above}/{written(element)}{f'[{rank}]' if above else ''}", [*element.iterchildren(etree.Element)]
    yield path, etree.QName(element).namespace or "", None if children else [*filter(None, [element_value(element)])]
    for name, value in element.items():
        uri = etree.QName(name).namespace or ""
        yield f"{path}/@{'p:' * bool(uri)}{etree.QName(name).localname}", uri, [*filter(None, [clean(value)])]
    for child in children:
        yield from rows_by_lxml(child, path)


@given(DOCUMENTS, st.booleans(), st.booleans())
def test_every_node_has_the_address_and_value_that_lxml_gives(both_kernel_modes, text, is_cut, is_validated):
    expected = list(rows_by_lxml(etree.fromstring(text, etree.XMLParser(remove_comments=True, remove_pis=True))))
    with routes.tiny_pieces(task=60) if is_cut else routes.pieces_of(None), routes.plain_selector(is_validated):
        assert read(text.encode()) == expected


def lines(batch, _):
    table = batch.table
    return [
        (table.address(node), table.line(node), *table.texts(table.on([table.path(node)])).to_pylist()[:1])
        for node in batch.select(Selector.of("//b"))
    ]


@pytest.mark.parametrize(
    "doctype", ["<!DOCTYPE r [<!ENTITY e 'é'>]>", "<!DOCTYPE r [<!ENTITY e 'é'><!ENTITY f '<i/>'>]>", ""]
)
def test_lines_hold_with_entities_and_flaws(doctype):
    text = f"{doctype}<r>\n<a>&#10;&#10;</a>\n<b>{'&e;' if doctype else '&eacute;'}</b></r>"
    assert read(text.encode(), lines) == [("/r/b[1]", 3, "é")]


def test_tags_that_do_not_nest_are_refused_though_the_validator_passes_them():
    good = b"<r><a><b>1</b></a></r>"
    with routes.plain_selector(True), pytest.raises(InputError, match="broken XML"):
        read([good, b"<r><a><b>1</a></b></r>"])


def test_endless_names_meet_a_limit():
    with pytest.raises(LimitError, match="50,000 paths"):
        read(("<r>" + "".join(f"<e{n}/>" for n in range(50_001)) + "</r>").encode())


SHOP = b"""<s xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" n="2">
<o k="1"><l q="2">x</l><l q="3"/><t>5</t><d>2024-02-29</d></o>
<o k="b"><l q="1"> y <i>z</i></l><t xsi:nil="true">1</t><o k="3"><t>N/A</t><d>2023-02-29</d></o></o>
<o><t>1e1</t><t>-0.5</t><d>2024-04-31</d><d> 2024-01-05Z </d></o></s>"""


@pytest.mark.parametrize("path", ["//o", "/s/o[l]", "//@k", "//d", "//t[. = '5']/.."])
@pytest.mark.parametrize(
    "test",
    [
        *("$.", "$./t = 5", "count($./l) = 2", "sum($./l/@q) = $./t", "$./l = 'y z'", "$./../@n = 2", "$.//t = 'N/A'"),
        *(
            "$./l[@q > 2]",
            "$./following-sibling::*",
            "some $l in $./l satisfies $l/@q = 1",
            "name($.) = 'o'",
            "$. = '5'",
        ),
        *(
            "$. castable as xs:date",
            "$. castable as xs:integer",
            "matches($., '^\\d+$')",
            "$. = ('b', '3')",
            "$. >= -0.5",
        ),
    ],
)
def test_conditions_hold_where_a_spec_says_so(path, test):
    selector = Selector.of(path)
    condition = selector.condition(test.replace("$.", "."))
    reader = NodeReader(SHOP, load_spec({}), Run(1))
    reader.keep_whole([condition])
    (column,) = reader.map(lambda batch: batch.evaluate(condition)).values()
    for row, holds in enumerate(column.filled()):
        spec = {"for": {"$n": f"({path})[{row + 1}]"}, "return": {"f": f"boolean({test.replace('$.', '$n')})"}}
        if row in column.faulty:
            with pytest.raises(InputError), routes.general_route():
                routes.xarframe.load(spec, SHOP)
        else:
            with routes.general_route():
                assert [*routes.xarframe.load(spec, SHOP).transactions()] == [[f"f={str(holds).lower()}"]]
