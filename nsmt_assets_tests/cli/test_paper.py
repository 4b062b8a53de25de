"""From a campaign to a page of a paper, and from a study to a reviewer."""

import json
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import duckdb
import pytest

import nsmt_assets
from nsmt_assets.pipeline.redacting import redacted
from nsmt_assets.review import audit_sheet
from nsmt_assets.text.sheets import read_sheet
from nsmt_assets_tests.campaigns import LONG, MARKUP, OUTPUTS, REFERENCE, SOURCES
from nsmt_assets_tests.latex import compiled, needs_latex
from nsmt_assets_tests.studies import STUDY, nsmt

KEY = "s3cr3t-0f-th3-us3r"


@needs_latex
def test_an_audit_corrects_a_campaign_s_ranking_and_the_page_compiles(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    named = {"good_1": OUTPUTS["good"], "100%": OUTPUTS[MARKUP], "fair": OUTPUTS[LONG]}
    for name, lines in {"src": SOURCES, "ref": REFERENCE, **named}.items():
        Path(name).write_text("\n".join(lines) + "\n")
    score = ["score", "--lang", "it", "--src", "src", "--ref", "ref", *named]
    assert nsmt(*score, "--audit", "a.xlsx", "--audit-size", "30").exit_code == 0
    assert "no answers yet" in nsmt(*score, "--audited", "a.xlsx").stderr
    rows = [row for _, row in read_sheet(Path("a.xlsx"), audit_sheet.COLUMNS)]
    assert len({row["source"] for row in rows}) == 30
    # This judge faults every "You" too, which is a third of the lines.
    for row in rows:
        row["verdict"] = "wrong" if row["output"].startswith(("They", "You")) else "correct"
    audit_sheet.write(Path("a.xlsx"), rows)
    assert "no blank audit sheet" in nsmt(*score, "--audit", "a.xlsx").stderr

    done = nsmt(*score, "--audited", "a.xlsx", "--figures", "figures", "--json", "--html", "r.html")
    results = {own["name"]: own for own in json.loads(done.stdout)}
    for name, lines in named.items():
        truth = sum(not line.startswith(("They", "You")) for line in lines) / 60
        corrected = results[name]["audit"]["corrected"]
        assert corrected["ci_low"] < truth < corrected["ci_high"]
    best = results["good_1"]
    assert best["audit"]["corrected"]["ci_high"] < best["intervals"]["restored"][0]
    assert "corrected by an audit" in Path("r.html").read_text()
    text = compiled(
        "\\input{figures/ranking}\\begin{figure}"
        "\\includegraphics{figures/ranking_corrected}\\end{figure}",
        tmp_path,
    )
    assert f"{100 * best['audit']['corrected']['value']:.1f} [" in text
    assert (
        "100%" in text and "nrefs:1" in text and "corrected by an audit" in " ".join(text.split())
    )

    assert nsmt(*score, "--figures", "figures").exit_code == 0
    assert not Path("figures/ranking_corrected.pdf").exists()
    Path("figures/ranking.tex").write_text("My own caption.")
    assert "edited since" in nsmt(*score, "--figures", "figures").stderr


@needs_latex
def test_a_study_s_tables_and_figure_compile(built, tmp_path):
    (tmp_path / "figures").symlink_to(built.home / "figures")
    names = ("ranking", "table_8", "table_12", "figure_13")
    text = compiled("".join(f"\\input{{figures/{name}}}\\clearpage" for name in names), tmp_path)
    ((value, low),) = built.sql(
        "SELECT 100 * value, 100 * ci_low FROM scores WHERE system_id = 'balanced/transformer' "
        "AND test_set = 'null_subject' AND metric = 'restored'"
    )
    assert f"{value:.1f} [{low:.1f}," in text.partition("training set BLEU")[2]
    assert "Figure 1: The subject that each system chose" in text


def test_a_bundle_has_the_results_and_neither_a_key_nor_the_corpus(copy, tmp_path):
    keyed = {"command": f"env API_KEY={KEY} sed 's/.*/They sing./'", "languages": ["it"]}
    copy.edit(systems=STUDY["systems"] | {"they": keyed})
    assert "not up to date" in copy.nsmt("bundle", tmp_path / "b.zip").stderr
    copy.ok("run")
    assert KEY in str(copy.sql("SELECT origin FROM systems"))
    for _ in range(2):
        copy.ok("bundle", tmp_path / "b.zip")
    ZipFile(tmp_path / "b.zip").extractall(folder := tmp_path / "unpacked")
    everything = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert KEY.encode() not in everything and str(copy.folder).encode() not in everything
    with duckdb.connect(folder / "results.duckdb", read_only=True) as database:
        assert KEY not in str(database.sql("SELECT origin FROM systems").fetchall())
        assert database.sql("FROM dropped_pairs").fetchall() == []
        assert database.sql("FROM scores ORDER BY ALL").fetchall() == copy.sql(
            "FROM scores ORDER BY ALL"
        )
    checksum = subprocess.check_output(["sha256sum", copy.folder / "it.tsv"], text=True).split()[0]
    assert json.loads((folder / "checksums.json").read_text())["it.tsv"] == checksum
    outputs = folder / "outputs/it/null_subject"
    assert (outputs / "perfect.txt").read_text() == (copy.folder / "perfect.txt").read_text()
    assert "API_KEY=REMOVED" in (folder / "study.yaml").read_text()
    version = nsmt("sql", folder / "results.duckdb", "SELECT version FROM about", "--csv").stdout
    assert version.split()[1] == json.loads((folder / "versions.json").read_text())["nsmt-assets"]
    (tmp_path / "mine.zip").write_text("Notes.")
    assert "no earlier bundle" in copy.nsmt("bundle", tmp_path / "mine.zip").stderr


@pytest.mark.parametrize(
    "text",
    [
        "mt --api-key {}",
        "mt --token='{}'",
        "curl -H 'Authorization: Bearer {}'",
        'curl -H "X-Api-Key: {}"',
        "curl -u anna:{} host",
        "https://anna:{}@host/v1",
        "https://host/v1?key={}&to=en",
        "# password: {}",
    ],
)
def test_a_key_is_removed_wherever_a_command_has_one(text):
    assert redacted(text.format(KEY)) == text.format("REMOVED")


def test_settings_that_only_name_a_key_stay():
    text = "key_env: MY_KEY\nmax_tokens: 200\ncommand: mt --key $KEY\nprompt: The key: be brief"
    assert redacted(text) == text


def test_python_and_an_exported_folder_translate_as_the_command_does(built, tmp_path, monkeypatch):
    monkeypatch.setenv("NSMT_HOME", built.env["NSMT_HOME"])
    sources = [*built.ok("export", "--lang", "it").stdout.splitlines()[:12], "", "Ho visto l’ŋù."]
    stdin = "\n".join(sources) + "\n"
    printed = built.ok("translate", "--lang", "it", stdin=stdin).stdout.splitlines()
    assert nsmt_assets.translate(sources, built.file, "it") == printed and any(printed)

    built.ok("export-model", tmp_path / "model", "--lang", "it")
    script = (
        "import runpy, sys; sys.modules['nsmt_assets'] = sys.modules['torch'] = None; "
        "runpy.run_path('model/translate.py', run_name='__main__')"
    )
    alone = subprocess.check_output(
        [sys.executable, "-c", script], input=stdin, text=True, cwd=tmp_path
    )
    assert (
        alone
        == built.ok("translate", "--lang", "it", "--engine", "ctranslate2", stdin=stdin).stdout
    )
    for options, message in (
        ([], "exists"),
        (["--architecture", "lstm"], "Only a Transformer"),
        (["--experiment", "blank"], "placeholders"),
    ):
        folder = tmp_path / ("other" if options else "model")
        assert message in built.nsmt("export-model", folder, "--lang", "it", *options).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
