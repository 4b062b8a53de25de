"""fairseq as the independent truth, and its own generate command. Runs in a fairseq process."""

import io
import logging
import os
import re
import sys
import tempfile
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import torch

from nsmt_assets.backends.device import Device
from nsmt_assets.backends.fairseq import worker
from nsmt_assets.backends.native.decoding.search import padded
from nsmt_assets.backends.native.models.seq2seq import shifted
from nsmt_assets.backends.native.models.weights import load_model
from nsmt_assets.backends.native.torch_engine import TorchEngine
from nsmt_assets.progress import Report

Sentences = Sequence[Sequence[int]]


@torch.no_grad()
def agreement(
    checkpoint: Path, sources: Sentences, targets: Sentences, device: Device, report: Report
) -> dict[str, float]:
    """How closely the converted model, in one padded batch, and our search reproduce fairseq's."""
    theirs, ours = worker.load(checkpoint, device)[2], load_model(checkpoint)
    source, target = (padded(side, torch.device("cpu")) for side in (sources, targets))
    differences = [
        worker.logits(theirs, *pair, device)[:, 1:] - states[: len(pair[1])] @ ours.output_weight.T
        for *pair, states in zip(sources, targets, ours(source, shifted(target)), strict=True)
    ]
    wanted = worker.search(checkpoint, sources, 5, 1.0, device, report)
    found = TorchEngine().search(checkpoint, sources, 5, 1.0, device)
    return {
        "largest_logit_difference": float(torch.cat(differences).abs().max()),
        "same_translations": sum(a == b for a, b in zip(wanted, found, strict=True)) / len(found),
        "distinct_translations": len(set(map(tuple, wanted))),
    }


def generate(
    checkpoint: Path, sources: Sentences, device: Device, _: Report
) -> tuple[float, Sentences]:
    """fairseq-generate's translations, and the time that it reports itself: the search alone."""
    from fairseq_cli.generate import cli_main
    from omegaconf import OmegaConf

    torch.set_num_threads(device.threads)
    settings, task, model = worker.load(checkpoint, device)
    history = {
        "criterion_name": "",
        "optimizer_name": "",
        "lr_scheduler_state": {},
        "num_updates": 0,
    }
    state = {
        "cfg": OmegaConf.to_container(settings, resolve=True, enum_to_str=True),
        "model": model.state_dict(),
        "optimizer_history": [history],
        "extra_state": {"train_iterator": {"epoch": 1}},
    }
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()) as printed:
        torch.save(state, f"{folder}/model.pt")
        task.source_dictionary.save(f"{folder}/dict.source.txt")
        task.target_dictionary.save(f"{folder}/dict.target.txt")
        lines = "".join(" ".join(map(str, source[:-1])) + "\n" for source in sources)
        Path(folder, "test.source-target.source").write_text(lines)
        # The file is the one that was written just above.
        os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"
        flags = "-s source -t target --dataset-impl raw --beam 5 --max-tokens 2400 --cpu"
        flags += " --max-len-a 2 --max-len-b 10 --unkpen inf --num-workers 0"
        sys.argv = ["fairseq-generate", folder, "--path", f"{folder}/model.pt", *flags.split()]
        logging.root.handlers.clear()
        cli_main()
    text = printed.getvalue()
    outputs = {int(n): line for n, line in re.findall(r"^H-(\d+)\t\S+\t(.*)$", text, re.M)}
    rate = float(re.findall(r"([\d.]+) sentences/s", text)[-1])
    return len(sources) / rate, [[*map(int, outputs[n].split())] for n in range(len(sources))]
