import gzip
import hashlib
import socket
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from glassgap.errors import InputError
from glassgap.settings import Settings
from glassgap.tables import pmlb_sets
from glassgap.tables.pmlb_sets import ensure_cached, manifest
from glassgap.tables.sources import resolve
from tests.tables.tables import command, loans

CONTENT = gzip.compress(b"Educational_level\tSex\ttarget\n" + b"1\t0\t2\n0\t0\t1\n0\t0\t1\n" * 9)


@pytest.fixture(autouse=True)
def cached(tmp_path, monkeypatch):
    """Stand a tiny set in for irish, behind a closed port; return its place in the cache."""
    listing = replace(manifest()["irish"], sha256=hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setitem(manifest(), "irish", listing)
    monkeypatch.setattr(pmlb_sets, "BACKOFF_SECONDS", 0)
    monkeypatch.setenv("GLASSGAP_DATA_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("GLASSGAP_PMLB_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        yield tmp_path / "cache" / "irish" / "irish.tsv.gz"


@pytest.fixture
def answers(cached, monkeypatch):
    """Serve a mirror that gives the listed answers in turn."""
    script = []

    class Mirror(BaseHTTPRequestHandler):
        def do_GET(self):
            answer = script.pop(0) if self.path.endswith("/irish/irish.tsv.gz") else 404
            if answer == "moved":
                self.send_response(302)
                self.send_header("Location", "/elsewhere/irish/irish.tsv.gz")
                self.end_headers()
                return
            if answer == "stall":
                time.sleep(1)
                return
            self.send_response(answer if isinstance(answer, int) else 200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write({"cut": CONTENT[:9], "wrong": CONTENT[::-1]}.get(answer, CONTENT))

    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("GLASSGAP_PMLB_URL", f"http://127.0.0.1:{server.server_port}/")
        yield script
        server.shutdown()


def test_the_paper_has_90_binary_sets_from_76_sources():
    paper = [listing for listing in manifest().values() if listing.in_paper]
    assert (len(paper), len({listing.family for listing in paper})) == (90, 76)
    assert {listing.classes for listing in paper} == {2}


@pytest.mark.parametrize("trouble", [503, "cut", "wrong", "stall"])
def test_a_download_is_tried_again(cached, answers, monkeypatch, trouble):
    monkeypatch.setattr(pmlb_sets, "TIMEOUT", (5, 0.5))
    answers += [trouble, 200]
    ensure_cached(["irish"])
    assert [path.read_bytes() for path in cached.parent.iterdir()] == [CONTENT]
    assert not answers


def test_a_download_is_tried_again_after_a_redirect(cached, answers):
    answers += ["moved", 503, "moved", 200]
    ensure_cached(["irish"])
    assert (cached.read_bytes(), answers) == (CONTENT, [])


@pytest.mark.parametrize(("script", "message"), [([404], "HTTP 404"), (["wrong"] * 4, "SHA-256")])
def test_a_failed_download_leaves_nothing(cached, answers, script, message):
    answers += script
    with pytest.raises(InputError, match=message):
        ensure_cached(["irish"])
    assert not cached.parent.exists()


def test_a_corrupt_file_is_fetched_again_and_a_good_one_left_alone(cached, answers):
    cached.parent.mkdir(parents=True)
    cached.write_bytes(CONTENT[:20])
    answers += [200, 200]
    ensure_cached(["irish"])
    written = cached.parent.stat().st_mtime_ns
    ensure_cached(["irish"])
    assert (cached.read_bytes(), cached.parent.stat().st_mtime_ns) == (CONTENT, written)
    assert answers == [200]


def test_offline_the_message_says_what_to_do(cached):
    with pytest.raises(InputError, match=r"cannot be reached.*GLASSGAP_DATA_DIR"):
        resolve("all", Settings())
    cached.parent.mkdir(parents=True)
    cached.write_bytes(b"")
    with pytest.raises(InputError, match=r"irish\.tsv\.gz is truncated or corrupt"):
        resolve("irish", Settings())


@pytest.mark.parametrize(
    ("positive", "label_one", "expected"), [(None, False, 2), (None, True, 1), ("1", False, 1)]
)
def test_a_set_is_used_as_published(answers, positive, label_one, expected):
    answers.append(200)
    (source,) = resolve("irish, irish", Settings(positive=positive), label_one=label_one)
    table = source.load()
    assert (table.classes, table.profile.positive) == ((1, 2), expected)
    assert table.features.shape == (27, 2)
    leak = table.profile.columns[0]
    assert (leak.note, leak.used, leak.suspect) == ("a known leak", True, False)


def test_a_list_of_names_longer_than_any_file_name_gets_its_message():
    with pytest.raises(InputError, match="named 'wdbcc'"):
        resolve(",".join(["demo"] * 100 + ["wdbcc"]), Settings())


def test_demo_and_files_need_no_download(tmp_path):
    demo = resolve("demo", Settings())[0].load()
    assert (demo.features.shape, demo.profile.positive) == ((569, 30), "malignant")
    assert (demo.labels == demo.positive).sum() == 212
    loans().to_csv(tmp_path / "a,b.csv", index=False)
    (source,) = resolve(str(tmp_path / "a,b.csv"), Settings(target="default"))
    assert (source.name, source.cells, source.load().target) == ("a,b", 180, "default")
    with pytest.raises(InputError, match="--target"):
        resolve(str(tmp_path / "a,b.csv"), Settings())


@pytest.mark.parametrize(
    ("dataset", "options", "message"),
    [
        ("pima,Sonnar", {}, "'Sonnar'. Did you mean sonar"),
        ("nowhere.csv", {"target": "y"}, "no file"),
        ("", {}, "No dataset"),
        ("pima", {"drop": ("Age",)}, "--drop is for your own files"),
        ("demo", {"positive": "1"}, "Choose 'benign' or 'malignant'"),
    ],
)
def test_mistakes_fail_before_any_download(dataset, options, message):
    with pytest.raises(InputError, match=message):
        resolve(dataset, Settings(**options))


def test_the_made_up_loans_are_the_same_from_their_file_and_take_options(tmp_path):
    assert "made up" in command("demo", tmp_path / "loans.csv").stdout
    assert "exists already" in command("demo", tmp_path / "loans.csv", status=2).stderr
    options = {"segment": "region", "columns": {"age": {"use": False}}}
    table = resolve("demo-loans", Settings(**options))[0].load()
    written = resolve(str(tmp_path / "loans.csv"), Settings(target="default", **options))[0].load()
    assert table.digest == written.digest
    assert "made up" in table.profile.notices[0]
    assert not {"loan_id", "age", "region"} & set(table.features)


def test_the_tables_of_a_folder_are_read_only_when_loaded(tmp_path):
    with pytest.raises(InputError, match=r"without an index\.tsv"):
        resolve(str(tmp_path), Settings())
    loans().to_csv(tmp_path / "a.csv.gz", index=False)
    (tmp_path / "b.csv").write_text("")
    (tmp_path / "index.tsv").write_text("name\ttarget\tpositive\na\tdefault\tno\nb.csv\ty\t\n")
    a, b = resolve(str(tmp_path), Settings())
    assert (a.name, b.name, a.load().profile.positive) == ("a", "b", "no")
    with pytest.raises(InputError, match="empty"):
        b.load()
    with pytest.raises(InputError, match="--drop is for one table"):
        resolve(str(tmp_path), Settings(drop="age"))
