"""Flaws with one sensible reading are read past and counted; all others stay errors."""

from contextlib import nullcontext

import pytest
from hypothesis import given
from hypothesis import strategies as st

import xarframe
from routes import general_route, plain_selector, tiny_pieces, values
from xarframe import InputError
from xarframe.parsing import repairs

ROUTES = [nullcontext, tiny_pieces, general_route, lambda: plain_selector(True)]
SPEC = {"source": "d.xml", "for": {"$r": "/d/r"}, "return": {"f": "($r/@v, $r)"}}
FLAWS = {
    "&#55357;&#56832;": ("😀", repairs.SURROGATES),
    "&#xD83D;&#xde00;": ("😀", repairs.SURROGATES),
    "&#55357;": ("\ufffd", repairs.SURROGATES),
    "&#x1B;": ("␛", repairs.CONTROL),
    "&#0;": ("␀", repairs.CONTROL),
    "\x01": ("␁", repairs.CONTROL),
    "\x0b": (" ", repairs.CONTROL),
    "\uffff": ("\ufffd", repairs.CONTROL),
    "&eacute;": ("é", repairs.HTML_ENTITY),
    "&LT;": ("<", repairs.HTML_ENTITY),
    "<![CDATA[&eacute;&#1;\x02]]>": ("&eacute;&#1;␂", repairs.CONTROL),
    "&amp;&#65;<!--&nbsp;-->": ("&A", None),
    "&#56000;&#65;": ("\ufffdA", repairs.SURROGATES),
}


def found(dataset):
    return [(repair.line, repair.kind, repair.count) for repair in dataset.repairs]


@given(st.lists(st.tuples(st.sampled_from([*FLAWS]), st.booleans()), min_size=1, max_size=12))
def test_each_route_reads_and_counts_alike(write, records):
    lines = [
        f'<r v="a{text}z"/>' if is_attribute and "<" not in text else f"<r>a{text}z</r>"
        for text, is_attribute in records
    ]
    write("d.xml", "<?xml version='1.1'?><d at='&nbsp;'>\n" + "\n".join(lines) + "</d>")
    kinds = [repairs.HTML_ENTITY, *(FLAWS[text][1] for text, _ in records)]
    expected = sorted((kinds.index(kind) + 1, kind, kinds.count(kind)) for kind in {*kinds} - {None})
    for route in ROUTES:
        with route():
            dataset = xarframe.load(SPEC)
            assert list(dataset.transactions()) == [[f"f=a{FLAWS[text][0]}z"] for text, _ in records]
            assert found(dataset) == expected
            assert [place.line for place in dataset.locate()] == [*range(2, len(records) + 2)]


HEALTH = "<!DOCTYPE d [\n<!ATTLIST a\n b CDATA #REQUIRED\n<!ELEMENT c EMPTY>>\n<!ENTITY u '&#252;'><!ENTITY bad>]>"


@pytest.mark.parametrize("route", ROUTES[:2])
@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ('<!-- a > b -->\n<?xml version="1.0" encoding="latin1"?><d><r>ü</r></d>', repairs.LATE_DECLARATION),
        ('<!--é-->\n<?xml version="1.0" encoding="latin1"?><!DOCTYPE d><d><r>ü</r></d>', repairs.LATE_DECLARATION),
        (f"\n{HEALTH}<d><r>&u;</r></d>", repairs.BROKEN_DTD),
        ('\n<!DOCTYPE d PUBLIC "only one"><d><r>&#252;</r></d>', repairs.BROKEN_DTD),
        ("\n<!doctype d><d><r>&#252;</r></d>", repairs.BROKEN_DTD),
        ('\n<!DOCTYPE d SYSTEM "page.dtd"><d><r>&#252;</r></d>', repairs.BROKEN_DTD),
        ('<!DOCTYPE d SYSTEM "gone.dtd">\n<d><r>&uuml;</r></d>', repairs.HTML_ENTITY),
        ("<d>\n<r><p:x>&#252;</p:x></r></d>", repairs.UNDECLARED_PREFIX),
        ("<d><r>&#252;</r></d>\n\x1a", repairs.CONTROL),
    ],
)
def test_a_habit_is_read_with_one_warning_or_refused_if_strict(write, route, text, kind):
    write("page.dtd", "<html><body>Isn't here</body></html>")
    write("d.xml", text.encode("latin-1"))
    with route():
        for _ in range(2):
            dataset = xarframe.load(SPEC, cache="c")
            assert (list(dataset.transactions()), found(dataset)) == ([["f=ü"]], [(2, kind, 1)])
            assert [note for note in dataset.notes if "flaw" in note] == [
                f"warning: read past 1 flaw in the XML of 1 file, first at d.xml:2: {kind}. "
                "--strict refuses such files."
            ]
        with pytest.raises(InputError, match=f"d.xml:2: .*{kind}"):
            xarframe.load(SPEC, strict=True, cache="c")


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("keys", [{}, {"namespaces": {"dc": "urn:dc"}}])
def test_undeclared_prefixes_match_as_they_are_written(write, route, keys):
    records = "".join(f'<r a:k="1"><dc:x>{n}</dc:x><x>no</x></r>\n' for n in range(120))
    write("d.xml", f'<d top:k="1">{records}<r xmlns:dc="urn:dc"><dc:x>120</dc:x><late:x/></r></d>')
    with route():
        assert values("d.xml", "/d/r", "$r/dc:x", **keys) == [[str(n)] for n in range(121)]
        assert found(xarframe.load(SPEC)) == [(1, repairs.UNDECLARED_PREFIX, 242)]


def test_rules_on_an_undeclared_prefix_can_be_checked(write):
    write("d.xml", '<d xmlns:other="urn:o">' + '<r v="1"><p:x>a</p:x></r><r v="2"><p:x>b</p:x></r>' * 3 + "</d>")
    result = xarframe.mine(SPEC | {"return": {"v": "$r/@v", "x": "$r/p:x"}}, miner="apriori", min_count=3)
    assert result.check("d.xml").rules["matches"].to_pylist() == [3] * 4


def test_the_dtd_has_the_last_word_on_an_entity(write):
    write("d.xml", '<!DOCTYPE d [<!ENTITY copy "own">]><d><r>&copy;&reg;</r></d>')
    assert values("d.xml", "/d/r", "$r") == [["own®"]]


@pytest.mark.parametrize("route", ROUTES[:2])
@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("<d><r>&nbsp;</r>\n<r>&own;</r></d>", "'own' not defined"),
        ("<d><r>\x01</r>\n<r>", "cut off"),
        ("<d><r>\x01</r>\n<r></x></d>", "mismatch"),
        ("<d><r/>\n<r\x01/></d>", "broken XML"),
        ("<d><r/>\n" + "\0" * 99 + "<r/></d>", "seems to be lost"),
        ("<d><r/></d>\n" + "\0" * 99 + "<d><r/></d>", "seems to be lost"),
        ("<!DOCTYPE d [<!ENTITY own>]>\n<d><r>&own;</r></d>", "DTD is broken"),
        ("<!DOCTYPE d [\n<!ATTLIST r v 'default'>]><d><r/></d>", "cannot read the DTD"),
        ("\n<!DOCTYPE d [<d><r/></d>", "does not end"),
    ],
)
def test_what_has_no_one_reading_stays_an_error(write, route, text, problem):
    write("d.xml", text)
    with route(), pytest.raises(InputError, match=f"(?s)d.xml:2: .*{problem}"):
        xarframe.load(SPEC)


def test_the_commands_warn_once_and_can_skip_what_strict_refuses(write, cli):
    for name, flaw in (("a", ""), ("b", "&#1;")):
        write(
            f"in/{name}.xml",
            "<d>"
            + "<r><p:x>a</p:x><y>b</y></r><r><p:x>c</p:x><y>d</y></r>".replace("p:", "p:" * bool(flaw)) * 20
            + f"{flaw}</d>",
        )
    for command in ("profile", "mine"):
        outcome = cli(command, "in")
        assert (outcome.status, outcome.err.count("read past 41 flaws"), "undeclared:" in outcome.out) == (0, 1, False)
        outcome = cli(command, "in", "--strict")
        assert outcome.status == 2 and "in/b.xml:1" in outcome.err and "--skip-bad-files" in outcome.err
        assert "flaws" not in cli(command, "in", "--strict", "--skip-bad-files").err


def test_a_contract_reports_them_unless_it_is_to_tolerate_exceptions(write, cli):
    write("c.yaml", "expect:\n  /d/r: ['@v != \"no\"']\n")
    assert cli("check", "c.yaml", write("two.xml", '<d><r v="1"/></d>' * 2)).status == 0
    write("d.xml", '<d><r v="1"/>\n<r v="&#1;&#2;"/></d>')
    (violation,) = xarframe.check("c.yaml", "d.xml").violations.to_pylist()
    assert (violation["rule"], violation["file"], violation["line"]) == (None, "d.xml", 2)
    for format_ in ("text", "json", "junit"):
        outcome = cli("check", "c.yaml", "d.xml", "--format", format_)
        assert outcome.status == 1 and "a control character, 2 times" in outcome.out
    assert cli("check", "c.yaml", "d.xml", "--tolerate", "1%").status == 0
