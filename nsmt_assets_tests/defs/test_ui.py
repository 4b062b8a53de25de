"""With the real webserver and daemon."""

import os
import shutil
import signal
import socket
from contextlib import suppress

import dagster as dg
import requests

from nsmt_assets_tests.studies import wait_for

TICKS = """{
  sensorOrError(sensorSelector: {
    sensorName: "data_changed", repositoryName: "__repository__",
    repositoryLocationName: "nsmt_assets.definitions"
  }) { ... on Sensor { sensorState { ticks { status skipReason } } } }
}"""


def idle_ticks(address):
    with suppress(requests.RequestException, KeyError, ValueError, TypeError):
        answer = requests.post(f"{address}/graphql", json={"query": TICKS}, timeout=30).json()
        ticks = answer["data"]["sensorOrError"]["sensorState"]["ticks"]
        return sum(tick["skipReason"] == "Nothing has changed." for tick in ticks)
    return 0


def edited_test_set_is_rescored(copy, address, instance):
    runs, before = instance.get_runs_count(), copy.generations()
    (copy.folder / "it.tsv").touch()
    wait_for(lambda: idle_ticks(address))
    assert instance.get_runs_count() == runs

    copy.append("mine.tsv", "Vendiamo la casa.\tWe sell the house.\t\n")
    wait_for(lambda: "report/@all" in copy.rebuilt_since(before))
    rebuilt = copy.rebuilt_since(before)
    assert "baseline/metrics/@it.lstm" in rebuilt
    assert not [
        key for key in rebuilt if "checkpoint" in key or "training_set" in key or "@es" in key
    ]
    assert copy.sql("SELECT DISTINCT language, test_set FROM score_changes") == [("it", "mine")]


def partition_is_materialised_by_hand(copy, address, page):
    page.set_default_timeout(90_000)
    page.goto(f"{address}/locations/nsmt_assets.definitions/asset-groups/baseline")
    for name in ("training_set", "checkpoint", "translations", "metrics"):
        page.get_by_text(name, exact=True).first.wait_for()

    shutil.rmtree(copy.home / "assets/baseline/checkpoint/@es.lstm")
    before = copy.generations()
    page.goto(f"{address}/assets/baseline/checkpoint?view=partitions&partition=lstm%7Ces")
    page.get_by_role("button", name="Materialize").first.click()
    page.get_by_role("button", name="Launch 1 run").click()
    wait_for(lambda: "baseline/checkpoint/@es.lstm" in copy.generations())
    assert [key for key in copy.rebuilt_since(before) if "checkpoint" in key] == [
        "baseline/checkpoint/@es.lstm"
    ]


def test_the_sensor_rescores_and_the_browser_materialises(copy, page):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server, address = copy.start("ui", "--port", str(port)), f"http://127.0.0.1:{port}"
    try:
        with dg.DagsterInstance.from_config(str(copy.home / "dagster")) as instance:
            edited_test_set_is_rescored(copy, address, instance)
        partition_is_materialised_by_hand(copy, address, page)
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
