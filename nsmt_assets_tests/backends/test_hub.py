"""Fetching and loading, against a Hub that is a folder. It sees each request of any library."""

import hashlib
import json
import re
import shutil

import httpx2
import huggingface_hub
import pytest
import torch
from huggingface_hub.utils._http import default_client_factory
from safetensors.torch import load_file

from nsmt_assets.backends import registry
from nsmt_assets.backends.backend import Search, Source
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.pretrained.backend import PretrainedBackend
from nsmt_assets.backends.trainable import Request
from nsmt_assets.errors import NsmtError
from nsmt_assets_tests.backends.families import save_model, transformers
from nsmt_assets_tests.backends.toys import prepared, save_small_t5
from nsmt_assets_tests.pipeline.building import Bench

CPU = Device("cpu", 1, full_precision=True)
OLD, NEW = "a" * 40, "b" * 40


class Hub:
    def __init__(self, folder):
        self.folder, self.commit, self.requests, self.is_down = folder, OLD, [], False

    def answer(self, request):
        self.requests.append(f"{request.method} {request.url.path}")
        if self.is_down:
            raise httpx2.ConnectError("no network")
        headers, path = {"X-Repo-Commit": self.commit}, request.url.path
        if found := re.fullmatch(r"/api/models/(\w+/[\w-]+)(/revision/\w+)?", path):
            folder = self.folder / found[1]
            names = [str(p.relative_to(folder)) for p in folder.rglob("*") if p.is_file()]
            siblings = [{"rfilename": name} for name in names]
            about = {"id": found[1], "sha": self.commit, "siblings": siblings}
            return httpx2.Response(200 if names else 404, json=about)
        found = re.fullmatch(r"/(\w+/[\w-]+)/resolve/\w+/(.+)", path)
        if not (found and (file := self.folder / found[1] / found[2]).is_file()):
            return httpx2.Response(404, headers=headers | {"X-Error-Code": "EntryNotFound"})
        content = file.read_bytes()
        headers["ETag"] = hashlib.sha256(content).hexdigest()
        return httpx2.Response(200, headers=headers, content=content)

    def weights_sent(self):
        sent = (line.rpartition("/")[2] for line in self.requests if line.startswith("GET"))
        return [name for name in sent if name.endswith((".bin", ".safetensors"))]

    def go_down(self):
        self.is_down, self.requests = True, []


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = Hub(tmp_path / "hub")
    monkeypatch.setenv("NSMT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "ordinary"))
    transport = httpx2.MockTransport(hub.answer)
    huggingface_hub.set_client_factory(lambda: httpx2.Client(transport=transport))
    yield hub
    huggingface_hub.set_client_factory(default_client_factory)


@pytest.fixture
def move_to_a_node(hub, tmp_path, monkeypatch):
    """Leaves only a copy of NSMT_CACHE, and no network."""

    def move():
        (tmp_path / "cache").rename(tmp_path / "copy")
        shutil.rmtree(tmp_path / "ordinary", ignore_errors=True)
        monkeypatch.setenv("NSMT_CACHE", str(tmp_path / "copy"))
        hub.go_down()

    return move


def system(folder, name="us/mt", **keys):
    return registry.outside("it", folder, huggingface=name, **keys)


def network(folder):
    return transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)


def has_the_weights_of(model, folder):
    return all(map(torch.equal, model.parameters(), network(folder).parameters()))


def edit(path, **keys):
    path.write_text(json.dumps(json.loads(path.read_text()) | keys))


@pytest.mark.parametrize("family", ["Marian", "M2M100", "Nllb"])
def test_a_copy_of_the_cache_translates_and_fine_tunes_with_no_request(
    family, hub, move_to_a_node, tmp_path
):
    edit(save_model(hub.folder / "us/mt", family) / "generation_config.json", num_beams=3)
    assert system(tmp_path).fetch(print, latest=True) == f"model us/mt at {OLD}"
    settings = system(tmp_path).settings
    move_to_a_node()
    assert (system(tmp_path).settings, system(tmp_path).unknown) == (settings, [])
    translator = system(tmp_path).translator(None, CPU, print)
    assert len(translator.translate([Source("ciao")], Search())) == 1
    assert translator.model.generation_config.num_beams == 3
    options = {"model": "us/mt", "lora": 2}
    tuned = PretrainedBackend(
        Request("it", "pretrained", training={"max_updates": 1}, options=options)
    )
    assert tuned.train(prepared(tuned, tmp_path), CPU, print).curve[-1]["updates"] == 1
    assert hub.requests == []


@pytest.mark.parametrize("kept", ["both", "bin", "shards"])
def test_one_copy_of_the_weights_is_fetched(kept, hub, move_to_a_node, tmp_path):
    original = save_model(tmp_path / "original", "Marian")
    folder = shutil.copytree(original, hub.folder / "us/mt")
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    if kept != "both":
        (folder / "model.safetensors").unlink()
    if kept == "shards":
        network(original).save_pretrained(folder, max_shard_size="2KB")
    wanted = sorted(p.name for p in folder.glob("*.bin" if kept == "bin" else "*.safetensors"))
    system(tmp_path).fetch(print, latest=True)
    assert hub.weights_sent() == wanted
    move_to_a_node()
    assert has_the_weights_of(system(tmp_path).translator(None, CPU, print).model, original)
    assert hub.requests == []


def test_an_adapter_brings_its_base(hub, move_to_a_node, tmp_path):
    import peft

    base = save_model(hub.folder / "us/base", "Nllb")
    config = peft.LoraConfig(r=2, target_modules=["q_proj"], init_lora_weights=False)
    adapted = peft.get_peft_model(network(base), config)
    adapted.save_pretrained(hub.folder / "us/mt")
    edit(hub.folder / "us/mt/adapter_config.json", base_model_name_or_path="us/base")
    adapted.merge_and_unload().save_pretrained(tmp_path / "merged")
    system(tmp_path).fetch(print, latest=True)
    move_to_a_node()
    model = system(tmp_path).translator(None, CPU, print).model
    assert has_the_weights_of(model, tmp_path / "merged")
    assert not has_the_weights_of(model, base)
    assert (hub.requests, system(tmp_path).settings["base_commit"]) == ([], OLD)


def test_the_tokeniser_is_the_one_that_the_model_s_name_would_give(hub, tmp_path):
    """transformers overrules the class that this model states."""
    name = "google/umt5-small"
    folder = save_small_t5(hub.folder / name)
    ours = system(tmp_path, name).translator(None, CPU, print).tokenizer
    by_name, by_folder = map(transformers.AutoTokenizer.from_pretrained, (name, folder))
    assert type(ours) is type(by_name) is not type(by_folder)


def in_the_ordinary_cache(hub, *patterns):
    for path in save_model(hub.folder / "us/mt", "Nllb").iterdir():
        if any(map(path.match, patterns)):
            huggingface_hub.hf_hub_download("us/mt", path.name)


def test_a_model_in_the_ordinary_cache_keeps_its_commit_and_is_not_downloaded_again(
    hub, move_to_a_node, tmp_path
):
    in_the_ordinary_cache(hub, "*")
    hub.go_down()
    stated = {key: value for key, value in system(tmp_path).settings.items() if value is not None}
    assert stated == {"huggingface": "us/mt", "commit": OLD}
    system(tmp_path).translator(None, CPU, print)
    assert hub.requests == []
    assert system(tmp_path).fetch(print, latest=True) == f"model us/mt at {OLD}"
    move_to_a_node()
    model = system(tmp_path).translator(None, CPU, print).model
    assert has_the_weights_of(model, hub.folder / "us/mt")


@pytest.mark.parametrize("held", [("*.json",), ("*config.json", "model.*"), ("[ctm]*",)])
def test_what_the_ordinary_cache_lacks_of_a_model_is_fetched(held, hub, move_to_a_node, tmp_path):
    in_the_ordinary_cache(hub, *held)
    system(tmp_path).fetch(print)
    assert hub.weights_sent() == ["model.safetensors"]
    move_to_a_node()
    names = {path.name for path in system(tmp_path).model.place.iterdir()}
    assert names == {path.name for path in (hub.folder / "us/mt").iterdir()}


def test_only_fetching_the_latest_moves_to_a_new_commit(hub, tmp_path):
    save_model(hub.folder / "us/mt", "Nllb")
    own, pinned = system(tmp_path), system(tmp_path, revision=OLD)
    own.fetch(print)
    hub.commit, hub.requests = NEW, []
    own.fetch(print)
    pinned.fetch(print, latest=True)
    assert (own.settings["commit"], hub.requests) == (OLD, [])
    own.fetch(print, latest=True)
    assert (own.settings["commit"], pinned.settings["commit"]) == (NEW, OLD)


def test_a_model_that_another_step_of_the_run_fetched_leaves_nothing_stale(
    hub, tmp_path, monkeypatch
):
    save_model(hub.folder / "us/mt", "Nllb")
    bench, systems = Bench(tmp_path, monkeypatch), {n: {"huggingface": "us/mt"} for n in "ab"}
    bench.study(test_sets={"t": {"it": {"starter": 2}}}, systems=systems)
    bench.build("translations")
    assert [bench.state(f"{name}/translations", "it") for name in systems] == ["fresh", "fresh"]


def test_a_model_that_cannot_be_had_says_why(hub, tmp_path):
    (save_model(hub.folder / "us/mt", "Nllb") / "model.safetensors").unlink()
    with pytest.raises(NsmtError, match="has no weights for transformers"):
        system(tmp_path).fetch(print)
    hub.go_down()
    with pytest.raises(NsmtError, match=r"no network\).*run `nsmt fetch STUDY`"):
        system(tmp_path).translator(None, CPU, print)


@pytest.mark.parametrize("stated", [True, False])
@pytest.mark.parametrize("half", [torch.float16, torch.bfloat16])
def test_weights_are_whole_unless_the_study_mixes_precision(half, stated, tmp_path):
    folder = save_model(tmp_path / "model", "Nllb")
    assert system(tmp_path, "model").settings.get("precision") is None
    network(folder).to(half).save_pretrained(folder)
    if not stated:
        torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
        (folder / "model.safetensors").unlink()
        edit(folder / "config.json", dtype=None)
    own = system(tmp_path, "model")
    assert own.translator(None, Device("cpu", 1), print).model.dtype == torch.float32
    assert own.settings["precision"], "What was decoded in half precision must go stale."


def test_no_kernel_is_fetched_though_the_model_asks_for_one(hub, tmp_path):
    folder = save_model(tmp_path / "model", "MBart")
    edit(folder / "config.json", attn_implementation="kernels-community/flash-attn2")
    translator = system(tmp_path, "model").translator(None, CPU, print)
    assert len(translator.translate([Source("ciao")], Search())) == 1
    assert (hub.requests, translator.model.use_kernels) == ([], False)
