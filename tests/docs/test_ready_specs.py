"""`latest by`, and the ready specs on documents with revisions, deletions and several currencies."""

from pathlib import Path

import pytest

import xarframe

SPECS = Path(__file__).parents[2] / "specs"


def records(spec, sources):
    return list(xarframe.load(spec if isinstance(spec, dict) else SPECS / f"{spec}.yaml", sources).transactions())


def test_only_the_last_version_counts_and_where_sees_only_that(write):
    write("log/1.xml", '<r><o k="a" v="1"/><o k="b" v="2"/><o v="3"/><o k="c" v="4"><l w="old"/></o></r>')
    write("log/2.xml", '<r><o k="b" v="0"/><o v="5"/><o k="c" v="not a number"/><o k="c" v="6"><l w="new"/></o></r>')
    spec = {
        "for": {"$o": "/r/o", "$l": "$o/l"},
        "latest by": "$o/@k",
        "where": "$o/@v > 0",
        "return": {"v": "$o/@v", "w": "$l/@w"},
    }
    dataset = xarframe.load(spec, "log")
    assert list(dataset.transactions()) == [["v=1"], ["v=3"], ["v=5"], ["v=6", "w=new"]]
    assert [place.path for place in dataset.locate()] == ["/r/o[1]", "/r/o[3]", "/r/o[2]", "/r/o[4]"]
    assert dataset.notes[-2:] == ("`latest by` left out 3 of 8 $o for later versions", "`where` left out 1 of 5 $o")
    assert "`latest by` has no value" in " ".join(xarframe.load(spec | {"latest by": "$o/@key"}, "log/1.xml").notes)
    with pytest.raises(xarframe.SpecError, match="`latest by` must mention the first variable"):
        xarframe.load(spec | {"latest by": "$l/@w"}, "log")


def pubmed(terms, deleted=()):
    citations = "".join(
        f'<PubmedArticle><MedlineCitation><PMID Version="1">{number}</PMID>'
        "<CommentsCorrectionsList><CommentsCorrections><PMID>1</PMID></CommentsCorrections></CommentsCorrectionsList>"
        f"<MeshHeadingList><MeshHeading><DescriptorName>{term}</DescriptorName></MeshHeading></MeshHeadingList>"
        "</MedlineCitation></PubmedArticle>"
        for number, term in terms.items()
    )
    deletion = f"<DeleteCitation>{''.join(f'<PMID>{number}</PMID>' for number in deleted)}</DeleteCitation>"
    return f"<PubmedArticleSet>{citations}{deletion * bool(deleted)}</PubmedArticleSet>"


def test_pubmed_follows_its_update_files(write):
    write("n1.xml", pubmed({1: "kept", 2: "draft", 3: "gone", 4: "paused"}))
    write("n2.xml", pubmed({2: "revised", 5: "brief"}, deleted=[3, 4, 5, 9]))
    write("n3.xml", pubmed({4: "back"}))
    assert records("pubmed", "n*.xml") == [["mesh=kept"], ["mesh=revised"], ["mesh=back"]]


def test_ubl_keeps_currencies_apart(write):
    example = (SPECS.parent / "examples/ubl/invoice-1.xml").read_text()
    for number, (currency, amount) in enumerate([("EUR", 500), ("JPY", 500), ("EUR", 100), ("EUR", 99.5), ("EUR", "")]):
        write(f"in/{number}.xml", example.replace('"EUR">1190', f'"{currency}">{amount}'))
    amounts = [[item for item in items if item.startswith("amount=")] for items in records("ubl", "in")]
    labels = ["[100,1000) EUR", "[100,1000) JPY", "[100,1000) EUR", "(-inf,100) EUR"]
    assert amounts == [*([f"amount={label}"] for label in labels), []]


def test_osm_counts_each_feature_as_it_is_now(write):
    features = [
        *('<node id="1"><tag k="a" v="old"/></node>', '<node id="1"><tag k="a" v="new"/></node>'),
        *('<node id="2"><tag k="a" v="gone"/></node>', '<node id="2" visible="false"/>'),
        *('<node id="3" action="delete"><tag k="a" v="gone"/></node>', '<way id="1"><tag k="a" v="way"/></way>'),
    ]
    assert records("osm", write("d.osm", f"<osm>{''.join(features)}</osm>")) == [["tag=a:new"], ["tag=a:way"]]


def test_withdrawn_papers_and_deleted_questions_are_left_out(write):
    kinds = ["", ' publtype="informal"', ' publtype="informal withdrawn"']
    papers = "".join(f"<article{kind}><author>A</author></article>" for kind in kinds)
    assert len(records("dblp", write("d.xml", f"<dblp>{papers}</dblp>"))) == 2
    write("Users.xml", '<users><row Id="1"/></users>')
    posts = '<row PostTypeId="1" OwnerUserId="1"/><row PostTypeId="1" DeletionDate="2024-01-01"/>'
    assert len(records("stackexchange", write("Posts.xml", f"<posts>{posts}</posts>"))) == 1
