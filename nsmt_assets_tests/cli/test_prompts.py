"""The study of docs/prompts.md, against a stand-in for its server."""

import csv
import re
import shutil

import dagster as dg
import pytest
import yaml

from nsmt_assets_tests.endpoints import Choice, serving
from nsmt_assets_tests.studies import ROOT
from nsmt_assets_tests.watching import TinyWorkspace

EXAMPLE = ROOT / "docs" / "examples" / "prompts"
KEY = "sk-test-0123456789abcdef"
with (EXAMPLE / "chat.csv").open(encoding="utf-8") as file:
    REFERENCES = {row["source"]: row["reference"] for row in csv.DictReader(file)}
OF_WE = [source for source, english in REFERENCES.items() if re.search(r"\b[Ww]e\b", english)]


def translate(body):
    """A prompt that says BADLY gets "they" for "we", and one that says WORST for I and she too."""
    prompt = body["messages"][0]["content"]
    english = REFERENCES.get(prompt.splitlines()[-1], "We sing.")
    if "CUT" in prompt and english.startswith("Hello"):
        return Choice({"content": "Hello."}, "length")
    swapped = r"\b([Ww]e|I|[Ss]he)\b" if "WORST" in prompt else r"\b[Ww]e\b"
    return re.sub(swapped, "they", english) if re.search("BADLY|WORST", prompt) else english


class Prompts(TinyWorkspace):
    def __init__(self, folder, server):
        super().__init__(folder)
        shutil.copytree(EXAMPLE, folder)
        self.server, self.env = server, self.env | {"MY_KEY": KEY}
        self.study = yaml.safe_load(self.file.read_text()) | {"name": "small"}
        for system in self.study["systems"].values():
            system |= {"api": server.url, "key_env": "MY_KEY", "model": folder.parent.name}
        self.edit()

    def edit(self, word="", version=None, **more):
        """The word goes before the prompt of `with_context`."""
        systems = dict(self.study["systems"])
        prompt = f"{word} {systems['with_context']['prompt']}".strip()
        systems["with_context"] = systems["with_context"] | {"prompt": prompt, "version": version}
        self.file.write_text(yaml.safe_dump(self.study | {"systems": systems} | more))

    def sent(self):
        """The prompts since the last call."""
        prompts = [body["messages"][0]["content"] for body in self.server.requests]
        self.server.requests.clear()
        return prompts


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setattr("nsmt_assets.text.endpoint._answers", lambda: tmp_path / "answers")
    with serving(translate) as server:
        yield Prompts(tmp_path / "study", server)


def test_requests_are_counted_first_sent_once_and_leave_no_key_behind(study):
    assert study.ok("run", "--dry-run").stdout.count(": 24 requests to ") == 2
    assert not study.sent()
    first = study.ok("run")
    assert re.search(r"with_context on chat +100\.0", first.stdout)
    assert "null-subject" not in first.stdout
    prompts = study.sent()
    earlier = "Luis: Ayer vi a la doctora Ruiz.\nMarta: ¿Y qué dijo?\n\nTranslate what Luis says"
    assert len(prompts) == 48
    assert sum(f"so far:\n{earlier}" in prompt for prompt in prompts) == 1

    study.append("chat.csv", "e1,song,Ana,Cantamos.,We sing.\n")
    assert study.ok("run", "--dry-run").stdout.count(": 1 request to ") == 2
    second = study.ok("run")
    assert len(study.sent()) == 2
    files = [path for path in study.folder.parent.rglob("*") if path.is_file()]
    assert not [path for path in files if KEY.encode() in path.read_bytes()]
    assert KEY not in first.output + second.output

    joined = study.sql("SELECT count(*) FROM verdicts JOIN sentences USING (output_id)")
    assert joined == study.sql("SELECT count(*) FROM verdicts") != [(0,)]
    undefined = "SELECT metric FROM scores ANTI JOIN metric_definitions USING (metric)"
    assert study.sql(undefined) == []


def test_history_tells_which_lines_broke_and_were_fixed_under_which_prompt(study):
    study.ok("run")
    study.edit("BADLY", "2")
    changed = [line for line in study.ok("status").stdout.splitlines() if "prompt changed" in line]
    assert changed
    assert max(map(len, changed)) < 200
    study.ok("run")
    report = (study.home / "report.html").read_text()
    assert f"That fixed 0 lines and broke {len(OF_WE)}." in report
    study.edit("", "3")
    study.sent()
    study.ok("run")
    changes = study.sql("SELECT system_id, change, source FROM line_changes")
    assert changes == [("with_context", kind, s) for kind in ("broke", "fixed") for s in OF_WE]
    trend = study.sql(
        "SELECT version, prompt LIKE 'BADLY%', restored = 1, fixed, broke FROM score_trend "
        "WHERE system_id = 'with_context' ORDER BY evaluation"
    )
    count = len(OF_WE)
    assert trend == [
        (None, False, True, None, None),
        ("2", True, False, 0, count),
        ("3", False, True, count, 0),
    ]


def test_a_missed_threshold_fails_each_run_until_it_is_met(study):
    sheet, gate = study.folder / "errors.csv", {"fail_under": 0.9}
    study.edit("BADLY", gate=gate)
    for _ in range(2):
        failed = study.nsmt("run", "--errors", sheet)
        assert failed.exit_code == 3, failed.output
        assert "line 3 (a3): Lo sentimos mucho." in failed.output
    assert study.states()["report",] == "fresh"
    notices = (
        (study.home / "report.html").read_text().partition("<header>")[2].partition("<main>")[0]
    )
    assert "fail_under failed" in notices and "not up to date" not in notices
    with sheet.open(encoding="utf-8-sig") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    assert rows.keys() == {"a3", "a6", "b6", "d6"}
    assert rows["a3"]["earlier_lines"].endswith("Customer: Todavía no ha llegado.")

    comparing = {"fail_if_worse": True, "baseline": "plain"}
    study.edit("WORST", gate=comparing)
    failed = study.nsmt("run")
    assert (failed.exit_code, "which is significant" in failed.output) == (3, True)
    study.edit("", gate=gate | comparing)
    study.ok("run")


def test_unusual_replies_are_counted(study):
    study.edit("CUT")
    assert "In 1 of 24 lines of chat, such as line 1, the answer was cut" in study.ok("run").output
    found = study.sql("SELECT system_id, line, reply FROM sentences WHERE reply IS NOT NULL")
    assert found == [("with_context", 1, "cut_off")]


def test_the_sensor_sends_no_request_unless_the_study_allows_it(study):
    automation = {"settle_seconds": 1}
    study.edit(automation=automation)
    study.ok("run")
    study.sent()
    study.edit("BADLY", automation=automation)
    with study.in_dagster() as dagster:
        for _ in range(4):
            if isinstance(reason := dagster.tick(), dg.RunRequest):
                dagster.launch("refresh", tags=reason.tags)
        assert "would send requests" in reason
    assert not study.sent()
    study.edit("BADLY", automation=automation | {"send_requests": True})
    with study.in_dagster() as dagster:
        assert dagster.refresh().success
    assert len(study.sent()) == 24


def test_a_command_is_given_documents_and_speakers(study):
    study.edit(systems={"pasted": {"command": "paste -d ' ' {docs} {speakers} -"}})
    study.ok("run")
    assert study.sql("SELECT output FROM sentences WHERE line = 8") == [
        ("doctor Marta ¿Y qué dijo?",)
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"prompt": "Translate {text}"}, "placeholder '{text}'"),
        ({"model": None}, "name the `model`"),
        ({"context": 2}, "needs a `prompt` with {context}"),
        ({"key_env": KEY}, "not the key itself"),
        ({"options": {"stream": True}}, "cannot set `stream`"),
    ],
)
def test_a_system_that_could_not_be_asked_is_refused(study, change, message):
    study.edit(systems={"plain": study.study["systems"]["plain"] | change})
    result = study.nsmt("run")
    assert message in result.stderr
    assert KEY not in result.output
    assert not study.sent()
