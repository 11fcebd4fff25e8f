import bz2
import gzip
import io
import lzma
import zipfile
from contextlib import nullcontext
from pathlib import Path

import pytest

import xarframe
from routes import tiny_pieces, values
from xarframe import InputError, LimitError, Limits

BODY = "<d>\n<r>Müller</r>\n<r>镕</r>\n</d>"
EXPECTED = [["Müller"], ["镕"]]
cuts = pytest.mark.parametrize("cut", [nullcontext, tiny_pieces])


def labelled(label, body=BODY):
    return f'<?xml version="1.0" encoding="{label}"?>\n{body}'


def zipped(members):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in members.items():
            writer.writestr(name, content)
    return archive.getvalue()


SAVED = {
    "plain.xml": BODY.encode(),
    "bom.xml": labelled("UTF-8").encode("utf-8-sig"),
    "crlf.xml": labelled("utf-8").replace("\n", "\r\n").encode(),
    "cr.xml": labelled("utf-8").replace("\n", "\r").encode(),
    "blank-lines.xml": f"\n \n{labelled('utf-8')}".encode(),
    "utf16.xml": labelled("UTF-16").encode("utf-16"),
    "utf16-big-endian.xml": labelled("UTF-16").encode("utf-16-be"),
    "utf16-stale-label.xml": labelled("UTF-8").encode("utf-16"),
    "dotnet-label.xml": labelled("utf-16").encode(),
    "gbk-as-gb2312.xml": labelled("GB2312").encode("gbk"),
    "latin1.xml": labelled("ISO-8859-1").encode("latin-1", "xmlcharrefreplace"),
    "shift-jis.xml": labelled("Shift_JIS").encode("shift_jis", "xmlcharrefreplace"),
    "windows-31j.xml": labelled("Windows-31J", BODY + "<!--①-->").encode("cp932", "xmlcharrefreplace"),
    "x-sjis.xml": labelled("x-sjis").encode("cp932", "xmlcharrefreplace"),
    "utf8-as-ascii.xml": labelled("US-ASCII").encode(),
    "big5.xml": labelled("Big5", BODY + "<!--€-->").encode("cp950", "xmlcharrefreplace"),
    "euc-kr.xml": labelled("ks_c_5601-1987", BODY + "<!--똠-->").encode("cp949", "xmlcharrefreplace"),
    "odd-namespace.xml": BODY.replace("<d>", '<d xmlns="名 \\x">').encode(),
    "zipped-dtd.zip": zipped(
        {"a/d.xml": '<!DOCTYPE d SYSTEM "d.dtd">' + BODY.replace("ü", "&u;"), "a/d.dtd": '<!ENTITY u "ü">'}
    ),
    "after-a-missing-part.xml": (
        '<!DOCTYPE d [<!ENTITY % m SYSTEM "no">%m;<!ENTITY u "ü">]>' + BODY.replace("ü", "&u;")
    ).encode(),
    "packed.xml.gz": gzip.compress(BODY.encode()),
    "packed.XML.BZ2": bz2.compress(BODY.encode()),
    "packed.xml.xz": lzma.compress(BODY.encode("utf-16")),
    "packed.zip": zipped({"in/a.xml": BODY, "readme.txt": "", "__MACOSX/._a.xml": "\0"}),
    "ids.xml": BODY.replace("<r>", '<r xml:id="1">').encode(),
    "remote-dtd.xml": f'<!DOCTYPE d PUBLIC "-//x//EN" "https://example.invalid/d.dtd">{BODY}'.encode(),
    "missing-dtd.xml": f'<!-- c --><!DOCTYPE d SYSTEM "gone.dtd">{BODY}'.encode(),
    "subset.xml": b'<!DOCTYPE d [\n<!ENTITY u "&#252;"><!ENTITY m "M&u;l<i>l</i>er">]>'
    + BODY.replace("Müller", "&m;").encode(),
}


@cuts
@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_result(write, cut, name):
    with cut():
        assert values(write(name, SAVED[name]), "/d/r", "$r") == EXPECTED


@cuts
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_lines_are_counted_however_they_end(write, cut, line_end, encoding):
    text = labelled(encoding, "<d>\n" + "<r>1</r>\n" * 99 + "<r>&</r></d>").replace("\n", line_end)
    with cut(), pytest.raises(InputError, match=r"d\.xml:102:"):
        values(write("d.xml", text.encode(encoding)), "/d/r", "$r")


def test_a_wrong_label_is_reported_and_can_be_overridden(write):
    write("d.xml", labelled("utf-8", "<d>\n<r>Müller</r></d>").encode("cp1252"))
    with pytest.raises(InputError, match=r"(?s)d.xml:3.*true encoding, such as windows-1252"):
        values("d.xml", "/d/r", "$r")
    assert values("d.xml", "/d/r", "$r", encoding="windows-1252") == [["Müller"]]


@cuts
def test_a_dtd_beside_the_document_gives_entities_and_default_attributes(write, cut):
    write(
        "in/dtd/main.dtd",
        '<!ENTITY % kinds "(a|b)"><!ENTITY % more SYSTEM "more.ent">%more;<!ATTLIST r kind %kinds; "b">',
    )
    write("in/dtd/more.ent", '<?xml encoding="ISO-8859-1"?><!ENTITY u "ü &amp; &#37; &quot;">'.encode("latin-1"))
    write("in/d.xml", '<!DOCTYPE d SYSTEM "dtd/main.dtd"><d><r>&u;</r><r kind="a"/></d>')
    with cut():
        assert values("in/d.xml", "/d/r", "($r, $r/@kind)") == [["b", 'ü & % "'], ["a"]]


@pytest.mark.parametrize(
    "doctype",
    [
        'SYSTEM "../outside.dtd"',
        'SYSTEM "link.dtd"',
        'SYSTEM "{outside}"',
        'SYSTEM "file://{outside}"',
        '[<!ENTITY % p SYSTEM "../outside.dtd"> %p;]',
    ],
)
def test_a_document_cannot_read_outside_its_folder(write, doctype):
    outside = Path(write("outside.dtd", '<!ENTITY secret "leaked">')).resolve()
    write("in/d.xml", f"<!DOCTYPE d {doctype.format(outside=outside)}>\n<d><r>&secret;</r></d>")
    Path("in/link.dtd").symlink_to(outside)
    with pytest.raises(InputError, match=r"(?s)d.xml:2.*'secret' not defined.*(outside|link).dtd, which was not read"):
        values("in/d.xml", "/d/r", "$r")


@pytest.mark.parametrize("target", ["doc('../secret.xml')", "collection('../*.xml')", "collection('*/secret.xml')"])
def test_doc_cannot_read_outside_its_folder(write, target):
    write("secret.xml", "<d><r>1</r></d>")
    write("in/d.xml", "<d><r>1</r></d>")
    Path("in/link").symlink_to("..")
    write("in/s.yaml", f"source: d.xml\nfor:\n  $r: /d/r\n  $s: {target}/d/r\nwhere: $r = $s")
    with pytest.raises(InputError, match="out of reach"):
        xarframe.load("in/s.yaml")


def test_an_external_entity_is_never_read(write):
    write("other.txt", "leaked")
    with pytest.raises(InputError, match="never read"):
        values(write("d.xml", '<!DOCTYPE r [<!ENTITY e SYSTEM "other.txt">]><r>&e;</r>'), "/r", "$r")


def test_an_undefined_entity_in_a_default_attribute_loses_no_letters(write):
    write("d.xml", '<!DOCTYPE r SYSTEM "no.dtd" [\n<!ATTLIST r a CDATA "M&uuml;ller">]><r/>')
    with pytest.raises(InputError, match=r"(?s)d\.xml:2: the entity uuml.*no\.dtd"):
        values("d.xml", "/r", "$r/@a")


def test_windows_text_under_a_latin_1_label(write):
    assert values(write("d.xml", labelled("ISO-8859-1", "<r>").encode() + b"\x80\x81</r>"), "/r", "$r") == [["€\x81"]]


def test_entity_expansion_is_bounded(write):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    write("d.xml", f'<!DOCTYPE d [<!ENTITY e0 "laugh">{entities}]><d><r>&e9;</r></d>')
    with pytest.raises(LimitError, match=r"d\.xml.*amplification"):
        values("d.xml", "/d/r", "$r")


def test_an_error_is_not_hidden_by_a_later_warning(write):
    write("d.xml", b'<d><r><u:x/></r>\n<r xmlns="relative"/></d>')
    with pytest.raises(InputError, match=r"d\.xml:1.*undeclared prefix"):
        xarframe.load({"source": "d.xml", "for": {"$r": "/d/r"}}, strict=True)


@cuts
@pytest.mark.parametrize(
    ("broken", "problem"),
    [
        ("<r>a & b</r></d>", "&amp;"),
        ("<r><i></r></d>", r"mismatch: i (\(line 304\) )?and r"),
        ("<r>a", "cut off"),
        ('<r a="', "broken XML"),
        ("<r>&own;</r></d>", "'own' not defined"),
        ("<r/></d>x", "follow a root element"),
        ("<r/></d><r/></d>", "follow a root element"),
    ],
)
def test_broken_xml_names_its_true_line(write, cut, broken, problem):
    write("d.xml", labelled("utf-8", "<!DOCTYPE d [\n]><d\n>" + "<r>1</r>\n" * 300 + broken))
    with cut(), pytest.raises(InputError, match=f"(?s)d.xml:304: .*{problem}"):
        values("d.xml", "/d/r", "$r")


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("d.xml", b"", "is empty"),
        ("d.xml", b"a,b\n1,2", "does not look like XML"),
        ("d.xml.gz", gzip.compress(BODY.encode())[:-12], "cannot read"),
        ("d.zip", b"PK", "cannot read"),
        ("d.xml", labelled("klingon").encode(), 'unknown encoding "klingon"'),
    ],
)
def test_an_unreadable_file_is_named(write, name, content, problem):
    with pytest.raises(InputError, match=f"(?s)^{name}.*{problem}"):
        values(write(name, content), "/d/r", "$r")


@cuts
def test_a_bad_value_past_line_65535_names_its_true_line(write, cut):
    write("d.xml", "<d><r><n>1</n></r>" + "\n" * 70_000 + "<r><m>x</m>\n<n>x</n></r></d>")
    with cut(), pytest.raises(InputError, match=r'd\.xml:70002: "x" is not a number'):
        values("d.xml", "/d/r", "$r/n + 1")


def test_a_large_attachment_is_read(write):
    write("d.xml", f'<d><r k="1"><pdf>{"A" * 11_000_000}</pdf></r><r k="2" pdf="{"A" * 11_000_000}"/></d>')
    assert values("d.xml", "/d/r", "$r/@k") == [["1"], ["2"]]


def test_depth_has_a_limit(write):
    assert values(write("d.xml", "<r>" * 500 + "x" + "</r>" * 500), "/r", "$r") == [["x"]]
    with pytest.raises(LimitError, match="depth"):
        values(write("d.xml", "<r>" * 3000 + "</r>" * 3000), "/r", "$r")


def test_an_expression_that_needs_the_whole_document_is_named_when_that_is_too_much(write):
    write("d.xml", "<d>" + "<r>1</r>" * 700_000 + "</d>")
    spec = {"source": "d.xml", "for": {"$r": "/d/r"}, "return": {"f": "$r/following::r[1]"}}
    with pytest.raises(LimitError, match=r'"\$r/following::r\[1\]" needs'):
        xarframe.load(spec, limits=Limits(memory=30_000_000))


def test_folders_globs_and_lists(write):
    for name in ("in/b.xml", "in/a/x.XML", "in/c[1].xml", "in/notes.txt"):
        write(name, f"<r>{name}</r>")
    write("in/other.xml", "<other/>")
    dataset = xarframe.load({"source": ["in", "in/b.xml", "./in/*.xml"], "for": {"$r": "/r"}, "return": {"f": "$r"}})
    assert list(dataset.transactions()) == [["f=in/a/x.XML"], ["f=in/b.xml"], ["f=in/c[1].xml"]]
    assert dataset.notes == (
        "in: passed over 1 file not named *.xml, such as notes.txt",
        "no /r in 1 document: in/other.xml",
    )
    assert values("in/c[1].xml", "/r", "$r") == [["in/c[1].xml"]]
    assert values("**/x.*", "/r", "$r") == [["in/a/x.XML"]]


def test_doc_and_collection_start_at_each_records_own_document(write):
    for folder in "ab":
        write(f"{folder}/d.xml", '<d><r k="1"/></d>')
        write(f"{folder}/parts/1.xml", f'<p k="1">{folder}1</p>')
        write(f"{folder}/parts/2.xml", f'<p k="1">{folder}2</p>')
    for start, expected in (
        ("doc('parts/1.xml')", [["f=a1"], ["f=b1"]]),
        ("collection('parts')", [["f=a1", "f=a2"], ["f=b1", "f=b2"]]),
    ):
        spec = {
            "source": "*/d.xml",
            "for": {"$r": "/d/r", "$p": f"{start}/p"},
            "where": "$p/@k = $r/@k",
            "return": {"f": "$p"},
        }
        assert list(xarframe.load(spec).transactions()) == expected


def test_the_first_variable_can_name_its_document(write):
    write("d.xml", BODY)
    assert len(xarframe.load({"for": {"$r": "doc('d.xml')/d/r"}})) == 2
    assert len(xarframe.load({"let": {"$d": "doc('d.xml')"}, "for": {"$r": "$d/d/r"}})) == 2


def test_a_dtd_in_an_archive_is_not_read_from_a_folder_that_only_starts_alike(write):
    members = {"a/d.xml": '<!DOCTYPE d SYSTEM "../ab/d.dtd"><d><r>&u;</r></d>', "ab/d.dtd": '<!ENTITY u "x">'}
    with pytest.raises(InputError, match="was not read"):
        values(write("d.zip", zipped(members)), "/d/r", "$r")


def test_the_spec_may_name_any_encoding_that_a_label_may(write):
    source = write("d.xml", "<d><r>①</r></d>".encode("cp932"))
    assert values(source, "/d/r", "$r", encoding="Windows-31J") == [["①"]]
