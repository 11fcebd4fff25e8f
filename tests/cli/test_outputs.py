"""No output replaces an input."""

import io
from pathlib import Path

import pytest

import xarframe
from xarframe import SpecError

FILES = {
    "s.yaml": """
source: in/d.xml
for:
  $b: /d/b
  $p: doc("names.xml")/names/p
  $q: collection("more")/names/p
where: [$p/@id = $b/@id, $q/@id = $b/@id]
return: {p: $p, q: $q}
mine: {apriori: {min_count: 1}}
""",
    "in/d.xml": '<d><b id="1"/></d>',
    "in/names.xml": '<names><p id="1">x</p></names>',
    "in/more/a.xml": '<names><p id="1">y</p></names>',
}
DOCUMENTS = list(FILES)[1:]


@pytest.fixture(autouse=True)
def inputs_stay(write):
    files = {Path(write(name, text)).absolute(): text for name, text in FILES.items()}
    xarframe.mine("s.yaml").save("r.json")
    yield
    assert {file: file.read_text() for file in files} == files


@pytest.mark.parametrize(
    "command",
    [
        "mine s.yaml",
        "extract s.yaml",
        "export r.json",
        "check r.json in/d.xml",
        "predict r.json in/d.xml",
        "explain r.json --rule 1",
        "explain r.json in/d.xml --rule 1",
    ],
)
def test_commands_spare_what_doc_and_collection_reach(cli, command):
    for name in DOCUMENTS:
        status, _, err = cli(*command.split(), "--format", "csv" if "extract" in command else "json", "-o", name)
        assert (status, "is an input" in err) == (2, True), err


@pytest.mark.parametrize(
    ("make", "names"),
    [
        (lambda: xarframe.load("s.yaml"), FILES),
        (lambda: xarframe.mine("s.yaml"), FILES),
        (lambda: xarframe.load_result("r.json"), DOCUMENTS),
        (lambda: xarframe.check("r.json", "in/d.xml"), [*DOCUMENTS, "r.json"]),
        (lambda: xarframe.predict("r.json", "in/d.xml"), [*DOCUMENTS, "r.json"]),
    ],
)
def test_save_spares_the_inputs_from_any_folder(write, monkeypatch, make, names):
    made = make()
    format_ = "csv" if isinstance(made, xarframe.Dataset) else "json"
    made.save(write("in/earlier.txt", "old"), format_)
    monkeypatch.chdir("in")
    assert Path("earlier.txt").read_text() != "old"
    for name in names:
        with pytest.raises(SpecError, match="is an input"):
            made.save(f"../{name}", format_)
    with pytest.raises(SpecError, match="path of a file, not BytesIO"):
        made.save(io.BytesIO(), format_)
