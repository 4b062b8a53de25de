"""In a browser, with the real webserver and daemon. The tests share one, and run in order."""

import os
import re
import shutil
import signal
import socket
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest

from nsmt_assets_tests.studies import wait_for
from nsmt_assets_tests.watching import MODEL, PAIR, SCORES, TINY, TinyWorkspace, assert_agreement

PATIENCE = 600
CHECKS = "/assets/baseline/checkpoint?view=checks"


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def ui(tiny_built, tmp_path_factory):
    study = TinyWorkspace(tmp_path_factory.mktemp("ui") / "study")
    shutil.copytree(tiny_built.folder, study.folder)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = study.start("ui", "--port", str(port))
    try:
        wait_for(lambda: answers(port), PATIENCE)
        with study.in_dagster() as dagster:
            address = f"http://127.0.0.1:{port}"
            yield SimpleNamespace(
                study=study, dagster=dagster, server=server, port=port, at=address
            )
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def visit(ui, page, path):
    page.set_default_timeout(PATIENCE * 1000)
    page.goto(ui.at + path)


def check_reads(ui, page, colour, text):
    """The page is opened only then, since a browser that polls it takes a core."""
    page.goto("about:blank")
    wait_for(lambda: ui.dagster.checks().get(MODEL) == colour, PATIENCE)
    visit(ui, page, CHECKS)
    page.get_by_text(text).first.wait_for()


def materialise(ui, page):
    """Gives the run's id."""

    def launched():
        return {run.run_id for run in ui.dagster.runs() if run.job_name == "__ASSET_JOB"}

    before = launched()
    visit(ui, page, "/assets/baseline/checkpoint?view=partitions&partition=lstm%7Cit")
    page.get_by_role("button", name="Materialize").first.click()
    page.get_by_role("button", name="Launch 1 run").click()
    (run_id,) = wait_for(lambda: launched() - before, PATIENCE)
    page.goto("about:blank")
    return run_id


def logged(ui, run_id, pattern):
    def found():
        entries = ui.dagster.instance.all_logs(run_id)
        return re.search(pattern, "\n".join(entry.user_message for entry in entries))

    return wait_for(found, PATIENCE)


def terminate(ui, page, run_id):
    visit(ui, page, f"/runs/{run_id}")
    page.get_by_role("button", name="Terminate").click()
    page.get_by_role("button", name="Terminate 1 run").click()
    wait_for(lambda: ui.dagster.instance.get_run_by_id(run_id).is_finished, PATIENCE)
    page.goto("about:blank")
    assert ui.dagster.instance.get_run_by_id(run_id).status.value == "CANCELED"


def test_the_report_opens_from_its_asset_s_page(ui, page):
    visit(ui, page, "/assets/report")
    link = page.get_by_role("link", name="Open the report").first
    answer = page.goto(link.get_attribute("href"))
    assert answer.body() == (ui.study.home / "report.html").read_bytes()
    assert page.request.get(answer.url.replace("report.html", "results.duckdb")).status == 404


def test_a_checkpoint_opens_with_its_curve_and_names_its_sensor(ui, page):
    page.set_viewport_size({"width": 1280, "height": 800})
    visit(ui, page, "/assets/baseline/checkpoint")
    page.get_by_text("data_changed").first.wait_for()
    curve = page.get_by_alt_text("learning curve")
    assert curve.bounding_box()["y"] < 700
    assert curve.evaluate("image => image.decode().then(() => image.naturalWidth)")


def test_the_first_page_says_stale_after_an_edit_and_not_after_its_undo(ui, page):
    page.set_viewport_size({"width": 1280, "height": 800})
    with page.expect_response("**/nsmt/banner", timeout=0):
        visit(ui, page, "/")
    page.get_by_text("train_baseline").first.wait_for()
    word = page.get_by_text(re.compile("stale", re.IGNORECASE))
    assert not word.count()
    with ui.study.changed("it.tsv", PAIR):
        word.first.wait_for()
        said = page.get_by_role("status").filter(has=word).inner_text()
        assert "it.tsv changed" in said
        assert "baseline/checkpoint [it, lstm]" in said
        page.get_by_role("link", name="Rebuild").click()
        page.get_by_role("button", name="Launch Run").wait_for()
        visit(ui, page, "/")
        word.first.wait_for()
    word.first.wait_for(state="hidden")
    page.get_by_text("train_baseline").first.wait_for()
    assert not word.count()
    page.goto("about:blank")
    wait_for(lambda: not ui.dagster.not_green(), PATIENCE)


def test_a_failed_run_of_the_command_line_is_executed_again_from_its_page(ui, page):
    with ui.study.changed("it.tsv", "Ha\ttoo\tmany\tcolumns\n"):
        assert ui.study.nsmt("run", "--asset", "raw_corpus").exit_code == 1
        failed = next(r for r in ui.dagster.runs() if r.is_failure and r.tags.get("user"))
        visit(ui, page, f"/runs/{failed.run_id}")
        page.get_by_text("raw_corpus [it] failed:").first.wait_for()
    page.get_by_role("button", name="Re-execute all").click()

    def again():
        return [r for r in ui.dagster.runs() if r.parent_run_id == failed.run_id and r.is_finished]

    page.wait_for_url(lambda url: failed.run_id not in url)
    page.goto("about:blank")
    (run,) = wait_for(again, PATIENCE)
    assert (run.is_success, run.asset_selection) == (True, failed.asset_selection)
    wait_for(lambda: not ui.dagster.not_green(), PATIENCE)


def test_a_partition_goes_from_stale_to_fresh_to_stale(ui, page):
    ui.study.edit(training=TINY["training"] | {"max_updates": 5})
    check_reads(ui, page, "FAILED", "max_updates changed from 4 to 5")
    assert SCORES in ui.dagster.not_green()

    logged(ui, materialise(ui, page), "validation loss")
    wait_for(lambda: not ui.dagster.not_green(), PATIENCE)
    check_reads(ui, page, "SUCCEEDED", "up to date")
    assert_agreement(ui.study, ui.dagster)
    assert ui.study.sql("SELECT updates FROM checkpoints") == [(5,)]

    endless = {"max_updates": 10**6, "max_epochs": None, "patience": 10**6, "batch_size": 20}
    ui.study.edit(model={"width": 512}, training=TINY["training"] | endless)
    check_reads(ui, page, "FAILED", "batch_size changed from 300 to 20")


def test_a_training_terminated_in_mid_epoch_resumes_there(ui, page):
    first = materialise(ui, page)
    logged(ui, first, "training on cpu")
    terminate(ui, page, first)
    ends = re.findall(r"update ([\d,]+), \d+ s: .*validation", logged(ui, first, "(?s).*")[0])

    second = materialise(ui, page)
    resumed = logged(ui, second, r"resuming at update ([\d,]+)|update [\d,]+, \d+ s")[1]
    assert resumed not in (None, *ends)
    terminate(ui, page, second)
    assert ui.study.states()[MODEL] == "stale"


def test_a_new_experiment_appears_without_a_reload(ui, page):
    ui.study.edit(experiments={"baseline": {}, "another": {}})
    query = {"query": "{ assetNodes { assetKey { path } } }"}
    wait_for(
        lambda: "another" in page.request.post(f"{ui.at}/graphql", data=query, timeout=0).text(),
        PATIENCE,
    )


def test_kill_9_of_the_command_alone_leaves_no_process_and_frees_the_port(ui):
    assert "already running" in ui.study.nsmt("ui", "--port", ui.port).stderr
    services = psutil.Process(ui.server.pid).children(recursive=True)
    ui.server.kill()

    def lives(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE
        return False

    wait_for(lambda: not any(map(lives, services)), PATIENCE)
    assert not answers(ui.port)
