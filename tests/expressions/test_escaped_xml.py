"""parse-xml() reads a value as a document is read."""

from xml.sax.saxutils import escape

import pytest

import xarframe
from routes import fast_route, general_route, values

INNER = """<?xml version="1.0" encoding="latin-1"?><!DOCTYPE t [<!ENTITY u "ü">]>
<t xmlns="urn:t" xmlns:p="urn:p"><o v="1"> M&u;ller  &amp; Co </o><o v="2"><a>x</a><p:a>y</p:a></o></t>"""


def holding(*texts):
    return "<r>\n" + "\n".join(f"<w n='2'>{escape(text)}</w>" for text in texts) + "</r>"


@pytest.mark.parametrize("route", [fast_route, general_route])
@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("parse-xml($r)/t/o", ["Müller & Co", "x y"]),
        ("parse-xml($r)//q:a", ["y"]),
        ("sum(parse-xml($r)/t/o/@v)", ["3"]),
        ("parse-xml($r)/t/o[@v = $r/@n]/a", ["x"]),
        ("parse-xml($r)/t/o ! (@v * 10)", ["10", "20"]),
    ],
)
def test_values_and_names_mean_what_they_do_in_a_document(write, route, expression, expected):
    with route():
        found = values(write("d.xml", holding(INNER, "")), "/r/w", expression, namespaces={"q": "urn:p"})
    assert found == [expected, ["0"] * expression.startswith("sum")]


def test_a_variable_may_range_over_it_and_its_rules_are_explained(write, cli):
    spec = {
        "source": write("d.xml", holding(INNER, INNER)),
        "for": {"$w": "/r/w", "$o": "parse-xml($w)/t/o[/t]"},
        "return": {"v": "$o/@v", "a": "$o/a", "n": "count($o)"},
    }
    assert list(xarframe.load(spec).transactions()) == [["a=x", "n=2", "v=1", "v=2"]] * 2
    xarframe.mine(spec, miner="xar", min_count=2).save("r.json")
    status, out, _ = cli("explain", "r.json", "--rule", "1")
    assert status == 0 and "d.xml:2" in out


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("<t><o></t>", xarframe.InputError, "broken XML"),
        ('<!DOCTYPE t [<!ENTITY e SYSTEM "secret.txt">]><t>&e;</t>', xarframe.InputError, "'e'"),
        ('<!DOCTYPE t SYSTEM "secret.dtd"><t>&e;</t>', xarframe.InputError, "'e'"),
        ("<t>" * 3000 + "</t>" * 3000, xarframe.LimitError, "passes a limit"),
        (
            "<!DOCTYPE t [<!ENTITY e0 'ha'>"
            + "".join(f"<!ENTITY e{n + 1} '{f'&e{n};' * 10}'>" for n in range(9))
            + "]><t>&e9;</t>",
            xarframe.LimitError,
            "passes a limit",
        ),
    ],
    ids=["broken", "entity in a file", "DTD in a file", "deep", "expanding"],
)
def test_it_reads_no_file_and_keeps_the_limits(write, text, error, message):
    write("secret.txt", "secret")
    write("secret.dtd", '<!ENTITY e "secret">')
    with pytest.raises(error, match=f"d.xml:3: parse-xml.*{message}"):
        values(write("d.xml", holding("<t/>", text)), "/r/w", "parse-xml($r)/t")
