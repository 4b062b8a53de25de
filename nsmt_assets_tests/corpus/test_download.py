import hashlib
import io
import random
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import polars as pl
import pytest

from nsmt_assets import NsmtError, locations
from nsmt_assets.corpus import archives, download
from nsmt_assets_tests.studies import Workspace

NOISE = random.Random(1).randbytes(200_000).hex().encode()


def tarball(members):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return data.getvalue()


CACHE = locations.cache()
EUROPARL = tarball(
    {"../escaped": b"x", "europarl-v7.it-en.it": NOISE, "../europarl-v7.it-en.en": b"Hello\n"}
)


@pytest.fixture
def server(tmp_path, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked = self.headers.get("Range")
            served.ranges.append(asked)
            if self.path not in served.files:
                return self.send_error(404)
            start = int(asked[6:-1]) if asked and served.honours_ranges else 0
            body = served.files[self.path][start:]
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            cut, served.breaks = served.breaks, max(served.breaks - 1, 0)
            return self.wfile.write(body[: len(body) // 2] if cut else body)

    monkeypatch.setenv("NSMT_CACHE", str(tmp_path / "cache"))
    served = HTTPServer(("127.0.0.1", 0), Handler)
    served.files, served.ranges = {"/it-en.tgz": EUROPARL}, []
    served.breaks, served.honours_ranges = False, True
    served.url = f"http://127.0.0.1:{served.server_port}"
    threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
    yield served
    served.shutdown()
    served.server_close()


def fetch(server, folder, sha256=None, language="it", report=print):
    return download.fetch(
        archives.locate("europarl-v7", language, server.url), sha256, folder / "out", report
    )


def test_addresses_follow_each_site_s_layout():
    assert (
        archives.locate("europarl-v7", "el").url == "https://www.statmt.org/europarl/v7/el-en.tgz"
    )
    assert archives.locate("opus/Tatoeba/v2023-04-12", "it") == archives.Archive(
        "https://object.pouta.csc.fi/OPUS-Tatoeba/v2023-04-12/moses/en-it.txt.zip",
        "Tatoeba.en-it.it",
        "Tatoeba.en-it.en",
    )


def test_downloads_once_reports_progress_and_unpacks_only_the_two_sides(server, tmp_path):
    messages = []
    fetch(server, tmp_path, report=messages.append)
    foreign, english, checksum = fetch(server, tmp_path)
    assert (foreign.read_bytes(), english.read_bytes()) == (NOISE, b"Hello\n")
    assert checksum == hashlib.sha256(EUROPARL).hexdigest()
    assert len(server.ranges) == 1
    assert "MB" in messages[0]
    assert {path.name for path in tmp_path.iterdir()} == {"cache", "out"}


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_broken_download_resumes(server, tmp_path, honours_ranges):
    server.breaks, server.honours_ranges = True, honours_ranges
    assert fetch(server, tmp_path)[0].read_bytes() == NOISE
    assert server.ranges[0] is None
    assert int(server.ranges[1][6:-1]) > 0


def test_a_run_tries_a_download_four_times(server, tmp_path):
    server.breaks = 4
    with pytest.raises(NsmtError, match="Run again to resume"):
        fetch(server, tmp_path)
    assert len(server.ranges) == 4
    server.breaks = 3
    assert fetch(server, tmp_path)[0].read_bytes() == NOISE


def test_faults_are_named(server, tmp_path):
    with pytest.raises(NsmtError, match="has the checksum"):
        fetch(server, tmp_path, sha256="00")
    with pytest.raises(NsmtError, match="answered 404"):
        fetch(server, tmp_path, language="fi")
    server.files["/es-en.tgz"] = b"<html>Moved</html>"
    with pytest.raises(NsmtError, match="damaged archive"):
        fetch(server, tmp_path, language="es")


def test_a_study_reads_an_opus_corpus_and_records_its_checksum(server, tmp_path):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("Books.el-en.el", "Γεια.\n\nΝαι.\n")
        archive.writestr("Books.el-en.en", "Hello.\nOh.\nYes.\n")
    server.files["/OPUS-Books/v1/moses/el-en.txt.zip"] = data.getvalue()
    workspace = Workspace(tmp_path)
    workspace.file.write_text(
        f"name: small\ncorpora: {{el: {{download: opus/Books/v1, mirror: '{server.url}'}}}}"
    )
    workspace.ok("run", "--asset", "clean_corpus", "--asset", "results_database")
    assert workspace.sql("SELECT line, reason FROM dropped_pairs") == [(2, "empty")]
    assert (
        hashlib.sha256(data.getvalue()).hexdigest()
        in workspace.path("raw_corpus/@el", "manifest.json").read_text()
    )


def test_after_fetch_a_study_needs_no_server(server, tmp_path):
    sides = {"europarl-v7.it-en.it": b"Ciao.\n", "europarl-v7.it-en.en": b"Hello.\n"}
    server.files["/it-en.tgz"] = tarball(sides)
    workspace, folder = Workspace(tmp_path), tmp_path / "cache"
    folder.mkdir()
    for fetched in ("parsers", "encoders"):
        (folder / fetched).symlink_to(CACHE / fetched)
    workspace.file.write_text(
        f"name: small\ncorpora: {{it: {{download: europarl-v7, mirror: '{server.url}'}}}}"
    )
    printed = workspace.ok("fetch").stdout
    assert "parser it_core_news_md" in printed and "parser en_core_web_md" in printed
    server.files.clear()
    workspace.ok("run", "--asset", "raw_corpus")
    assert len(server.ranges) == 1


def serve_opus(server, *codes, corpus="Films"):
    for code in codes:
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as archive:
            archive.writestr(f"{corpus}.en-{code}.{code}", f"{code} 走了。\n")
            archive.writestr(f"{corpus}.en-{code}.en", "He left.\n")
        server.files[f"/OPUS-{corpus}/v1/moses/en-{code}.txt.zip"] = data.getvalue()


@pytest.mark.parametrize(
    ("served", "variant", "fetched", "warns"),
    [
        (["zh", "zh_cn", "zh_tw"], None, "zh", False),
        (["zh", "zh_cn", "zh_tw"], "zh-CN", "zh_cn", False),
        (["zh", "zh_cn", "zh_tw"], "zh-TW", "zh_tw", False),
        (["zh", "zh_CN", "zh_TW"], "zh-Hant", "zh_TW", False),
        (["zh_CN", "zh_TW"], None, "zh_CN", False),
        (["zh"], "zh-CN", "zh", True),
    ],
)
def test_opus_s_name_for_chinese_is_found(server, tmp_path, served, variant, fetched, warns):
    serve_opus(server, *served)
    archive = download.find("opus/Films/v1", "zh", variant, server.url, print)
    assert download.fetch(archive, None, tmp_path, print)[0].read_text().split()[0] == fetched
    assert archive.lacks(variant) == warns
    asked = len(server.ranges)
    assert download.find("opus/Films/v1", "zh", variant, server.url, print) == archive
    assert len(server.ranges) == asked


@pytest.mark.parametrize("variant", [None, "zh-CN", "zh-Hans"])
def test_ted_s_cantonese_never_stands_in_for_mandarin(server, variant):
    serve_opus(server, "zh", corpus="TED2020")
    with pytest.raises(NsmtError, match=r"tried: zh_cn, zh_CN\)"):
        download.find("opus/TED2020/v1", "zh", variant, server.url, print)
    serve_opus(server, "zh_cn", "zh_tw", corpus="TED2020")
    assert download.find("opus/TED2020/v1", "zh", variant, server.url, print).language == "zh_cn"


def test_simplified_chinese_never_stands_in_for_traditional(server):
    serve_opus(server, "zh", "zh_cn")
    download.find("opus/Films/v1", "zh", None, server.url, print)
    with pytest.raises(NsmtError, match="tried: zh_tw, zh_TW"):
        download.find("opus/Films/v1", "zh", "zh-TW", server.url, print)


def test_a_study_that_says_zh_tw_fetches_it_and_is_stale_when_it_says_another(server, tmp_path):
    serve_opus(server, "zh", "zh_TW")
    workspace, corpus = Workspace(tmp_path), f"{{download: opus/Films/v1, mirror: '{server.url}'}}"
    for key, fetched, warns in (("zh_tw", "zh_TW", False), ("zh_cn", "zh", True)):
        workspace.file.write_text(f"name: small\ncorpora: {{{key}: {corpus}}}")
        output = workspace.ok("run", "--asset", "raw_corpus").output
        pairs = pl.read_parquet(workspace.path("raw_corpus/@zh", "pairs.parquet"))
        assert pairs["foreign"].to_list() == [f"{fetched} 走了。"]
        assert ("has no zh-CN" in output) == warns
