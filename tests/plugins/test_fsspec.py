"""URLs as sources: in fsspec's memory, and on an S3 server that these tests start on the loopback address."""

import gzip
import io
import os
import threading
import time
import traceback
import zipfile
from pathlib import Path

import pytest

import xarframe
import xarframe_fsspec
from routes import values
from xarframe import InputError, LimitError, Limits
from xarframe.errors import without_secrets
from xarframe.plugin import Entry, SourceType
from xarframe.testing import conformance_checks

fsspec = pytest.importorskip("fsspec")

KEY, SECRET = "dummy-key-id", "dummy-secret"
SPEC = "for: {$r: /d/r}\nreturn: {a: $r/@a, b: $r/@b}\nmine: {apriori: {min_count: 1}}\n"


def document(value):
    return f'<d><r a="{value}" b="x">{value}</r></d>'.encode()


@pytest.fixture
def memory():
    store = fsspec.filesystem("memory")
    yield store
    store.rm("/store", recursive=True)


def test_files_folders_globs_and_archives(write, memory):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as writer:
        writer.writestr("z.xml", document("z"))
    files = {
        "a.xml": document("a"),
        "in/b.xml.gz": gzip.compress(document("b")),
        "c.osm": document("c"),
        "d.zip": archive.getvalue(),
    }
    memory.pipe({f"/store/{name}": content for name, content in files.items()})
    for end, expected in {"": "ab", "/": "ab", "/c.osm": "c", "/*": "aczb", "/**/*.gz": "b", "/d.zip": "z"}.items():
        assert values(f"memory://store{end}", "/d/r", "$r") == [[letter] for letter in expected]
    dataset = xarframe.load(write("s.yaml", SPEC), "memory://store")
    assert [place.file for place in dataset.locate()] == ["memory://store/a.xml", "memory://store/in/b.xml.gz"]
    assert "passed over 2 files" in dataset.notes[0]
    with pytest.raises(InputError, match="no document at"):
        values("memory://store/*.txt", "/d/r", "$r")


def test_it_passes_the_conformance_kit(memory):
    memory.pipe("/store/a.xml", document("a"))
    checks = conformance_checks(xarframe_fsspec, {"fsspec": {"examples": ["memory://store"]}})
    assert len([check() for check in checks])


def test_a_plugin_of_its_own_comes_first_for_a_scheme():
    own = SourceType("own", "", schemes=("memory",), list=lambda url: [Entry(url, 1, lambda: document("own"))])
    with xarframe.register(own):
        assert values("memory://a.xml", "/d/r", "$r") == [["own"]]


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("ftp://ann:p@ss@host:21/a.xml", "ftp://host:21/a.xml"),
        ("s3://KEY:SE/CRET@bucket/a.xml", "s3://bucket/a.xml"),
        ("https://token@host/a.xml?sig=1&b=2", "https://host/a.xml"),
        ("https://host:8080/a@b.xml", "https://host:8080/a@b.xml"),
        ("abfs://container@account/a?/year=1/?.xml", "abfs://container@account/a?/year=1/?.xml"),
    ],
)
def test_what_is_shown_of_a_url(url, shown):
    assert without_secrets(f"at '{url}' here") == f"at '{shown}' here"


class Server:
    """moto's S3 behind a front that notes requests, and can delay or spoil the replies."""

    def __init__(self):
        from moto.server import DomainDispatcherApplication, create_backend_app
        from werkzeug.serving import make_server

        self._app = DomainDispatcherApplication(create_backend_app)
        self.http = make_server("127.0.0.1", 0, self._reply, threaded=True)
        self.url = f"http://127.0.0.1:{self.http.server_port}"
        self.requests, self.delay, self.faults = [], 0, {}
        self.waiting = self.most_waiting = 0

    def fetched(self):
        return sorted(path for method, path, query in self.requests if method == "GET" and "list-type" not in query)

    def _reply(self, environ, start):
        method, path = environ["REQUEST_METHOD"], environ["PATH_INFO"]
        self.requests.append((method, path, environ["QUERY_STRING"]))
        fault = next(self.faults.get(path, iter(())), None) if method == "GET" else None
        if fault and fault != "cut":
            start(fault, [("Content-Length", "0")])
            return []
        self.waiting += 1
        self.most_waiting = max(self.most_waiting, self.waiting)
        time.sleep(self.delay if "list-type" not in environ["QUERY_STRING"] else 0)
        self.waiting -= 1
        body = b"".join(self._app(environ, start))
        return [body[: len(body) // 2] if fault else body]


@pytest.fixture
def s3(write, monkeypatch, tmp_path):
    """Every library gets the endpoint and dummy credentials, and no other place to look for any."""
    s3fs, boto3 = pytest.importorskip("s3fs"), pytest.importorskip("boto3")
    pytest.importorskip("moto")
    for name in [
        name for name in os.environ if name.startswith(("AWS_", "FSSPEC_")) or name.lower().endswith("_proxy")
    ]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    server = Server()
    settings = {
        "ENDPOINT_URL": server.url,
        "ACCESS_KEY_ID": KEY,
        "SECRET_ACCESS_KEY": SECRET,
        "DEFAULT_REGION": "us-east-1",
    }
    settings |= {"CONFIG_FILE": tmp_path / "none", "SHARED_CREDENTIALS_FILE": tmp_path / "none", "MAX_ATTEMPTS": 2}
    for name, value in settings.items():
        monkeypatch.setenv(f"AWS_{name}", str(value))
    monkeypatch.setenv("MOTO_S3_DEFAULT_MAX_KEYS", "7")
    monkeypatch.setitem(fsspec.config.conf, "s3", {"endpoint_url": server.url, "key": KEY, "secret": SECRET})
    s3fs.S3FileSystem.clear_instance_cache()
    threading.Thread(target=server.http.serve_forever, daemon=True).start()
    server.client = boto3.client("s3", endpoint_url=server.url, aws_access_key_id=KEY, aws_secret_access_key=SECRET)
    server.bucket = f"bucket{server.http.server_port}"
    server.client.create_bucket(Bucket=server.bucket)
    server.put = lambda key, content: server.client.put_object(
        Bucket=server.bucket, Key=key, Body=content, ACL="public-read"
    )
    for number in range(20):
        server.put(f"2026/{number:02}.xml.gz", gzip.compress(document(number)))
    server.requests.clear()
    server.source = f"s3://{server.bucket}/2026/*.xml.gz"
    yield server
    server.http.shutdown()
    s3fs.S3FileSystem.clear_instance_cache()


@pytest.mark.slow
def test_paged_and_slow_replies(s3):
    s3.delay = 0.3
    assert values(s3.source, "/d/r", "$r") == [[str(number)] for number in range(20)]
    assert any("continuation-token" in query for _, _, query in s3.requests)
    assert s3.most_waiting > 4
    with pytest.raises(LimitError, match="longer than the limit"):
        xarframe.load({"for": {"$r": "/d/r"}}, s3.source, limits=Limits(seconds=0.2))


@pytest.mark.slow
def test_failing_replies(s3):
    path, spec = f"/{s3.bucket}/2026/07.xml.gz", {"for": {"$r": "/d/r"}}
    s3.faults[path] = iter(["503 Slow Down"])
    assert len(xarframe.load(spec, s3.source)) == 20
    s3.faults[path] = iter(["403 Forbidden"] * 99)
    with pytest.raises(InputError, match=r"(?s)^s3://.*/07\.xml\.gz: .*Forbidden.*--skip-bad-files"):
        xarframe.load(spec, s3.source)
    dataset = xarframe.load(spec, s3.source, skip_bad_files=True)
    assert (len(dataset), [*dataset.skipped]) == (19, [f"s3:/{path}"])
    s3.faults[path] = iter(["cut"] * 99)
    with pytest.raises(InputError, match=r"07\.xml\.gz"):
        xarframe.load(spec, f"{s3.url}{path}")


@pytest.mark.slow
def test_the_cache_fetches_only_what_is_new(s3, write):
    xarframe.load(write("s.yaml", SPEC), s3.source, cache="c")
    for key in ("2026/05.xml.gz", "2026/10b.xml.gz"):
        s3.put(key, gzip.compress(document("new")))
    s3.requests.clear()
    cached = list(xarframe.load("s.yaml", s3.source, cache="c").transactions())
    assert s3.fetched() == [f"/{s3.bucket}/2026/{name}.xml.gz" for name in ("05", "10b")]
    assert cached == list(xarframe.load("s.yaml", s3.source).transactions())


@pytest.mark.slow
def test_no_secret_reaches_an_output(s3, write, cli):
    s3.put("many.xml", b"<d>" + b'<r a="1" b="2"/><r a="3" b="4"/>' * 20 + b"</d>")
    s3.put("bad.xml", b"<d>")
    told, start = [], s3.url.replace("://", f"://ann:{SECRET}@")
    for url in (f"s3://{s3.bucket}/{{}}", f"{s3.url}/{s3.bucket}/{{}}?token={SECRET}"):
        good, bad, absent = map(url.format, ("many.xml", "bad.xml", "absent.xml"))
        write("s.yaml", SPEC)
        for name in ("r.json", "r.html"):
            told.append(cli("mine", "s.yaml", good, bad, "--skip-bad-files", "--cache", "c", "-o", name))
        told += [cli("profile", good), cli("extract", "s.yaml", good), cli("check", "r.json", good), cli("mine", good)]
        assert [outcome.status for outcome in told[-6:]] == [0] * 6
        for failing in (absent, bad, f"{start}/{s3.bucket}/absent.xml"):
            told.append(cli("mine", write("own.yaml", f"source: {failing}\n{SPEC}")))
            assert told[-1].status == 2
            with pytest.raises(InputError) as caught:
                xarframe.load("own.yaml")
            assert SECRET not in "".join(traceback.format_exception(caught.value))
        files = b"".join(path.read_bytes() for path in [*Path().glob("r.*"), *Path("c").iterdir()])
        assert not any(secret in str(told) or secret.encode() in files for secret in (KEY, SECRET))


@pytest.mark.slow
def test_only_the_user_can_have_a_url_opened(s3, write, cli):
    url = f"{s3.url}/{s3.bucket}/other"
    include = '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="{}"/>'
    s3.put("other", b"<r/>")
    s3.put("page.html", f'<d><r a="1" b="2"><a href="{url}">link</a></r></d>'.encode())
    s3.put("dtd.xml", b'<!DOCTYPE d SYSTEM "other">' + document(1))
    s3.put("include.xml", f"<d>{include.format('other')}</d>".encode())
    spec = write("s.yaml", SPEC)
    s3.requests.clear()
    sources = [
        f"s3://{s3.bucket}/dtd.xml",
        f"{s3.url}/{s3.bucket}/page.html",
        write("a.xml", f'<!DOCTYPE d SYSTEM "{url}"><d/>'),
    ]
    assert cli("mine", spec, *sources, "-o", "r.json").status == 0
    for source in (f"s3://{s3.bucket}/include.xml", write("b.xml", f"<d>{include.format(url)}</d>")):
        assert "in or below its own folder" in cli("mine", spec, source).err
    with pytest.raises(InputError):
        xarframe.load({"for": {"$r": f"doc('{url}')/r"}})
    assert not any(path.endswith("other") for _, path, _ in s3.requests)
    s3.requests.clear()
    assert "cannot ask for" in cli("explain", "r.json", "--rule", 1).err
    cli("export", "r.json", "-o", "r.html")
    assert not s3.requests
