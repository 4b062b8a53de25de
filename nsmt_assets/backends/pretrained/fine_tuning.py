"""Fine-tuning, in the training loop that the other neural backends use."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from nsmt_assets.backends import hub
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.generation import is_t5, on_device, template_of, without_overflow
from nsmt_assets.backends.language_tags import set_direction
from nsmt_assets.backends.lines import Reading, copy_reading, read_lines
from nsmt_assets.backends.memory import TOO_LARGE, in_parts
from nsmt_assets.backends.native.config import TrainConfig
from nsmt_assets.backends.native.torch_engine import configure
from nsmt_assets.backends.native.training import state_file
from nsmt_assets.backends.native.training.dataset import Pairs, as_part, write_sentences
from nsmt_assets.backends.native.training.loop import Learner
from nsmt_assets.backends.native.training.schedule import Progress
from nsmt_assets.backends.precision import autocast, half_type
from nsmt_assets.backends.pretrained.translator import FORMAT, PROMPT, losses
from nsmt_assets.backends.trainable import Point, Trained, Training
from nsmt_assets.backends.variants import variant_in
from nsmt_assets.errors import NsmtError
from nsmt_assets.files import write_json
from nsmt_assets.progress import Report
from nsmt_assets.text.spacing import detokenise

_T5_PROMPT = "translate {language} to {target}: {source}"
_RATES = {"lora": 1e-3, "t5": 5e-4, "other": 5e-5}
_MOST_SYMBOLS, _LINES_AT_ONCE, _MOST_UNKNOWN = 256, 10_000, 0.05


class _FineTuner(Learner):
    def __init__(self, model: Any, config: TrainConfig, training: Training, device: Device) -> None:
        self.model, self.config, self.device = model.train(), config, device
        self.pairs, self.valid = Pairs(training.scratch, "train"), Pairs(training.scratch, "valid")
        self.weights = {name: p for name, p in model.named_parameters() if p.requires_grad}
        self.optimizer = torch.optim.AdamW(
            self.weights.values(), weight_decay=config.weight_decay, fused=True
        )
        scales = device.mixed_precision and half_type(device) == torch.float16
        self.scaler = torch.amp.GradScaler(device.name, enabled=scales)
        self.at, self.best = Progress(), dict[str, Tensor]()
        self.state_path = training.scratch / state_file.NAME
        if self.state_path.exists():
            groups, notes = state_file.load(self.state_path)
            self.at, self.best = Progress(**notes["progress"]), groups.get("best", {})
            model.load_state_dict(groups["model"], strict=False)
            adam = state_file.optimizer_states("adam", groups)
            self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": adam})
            self.scaler.load_state_dict(notes["scaler"] or self.scaler.state_dict())

    def begin(self, report: Report) -> None:
        """The model as it came is the curve's first point, and stays if no update betters it."""
        self.at.best_loss = loss = self.validation_loss()
        self.at.curve.append(Point(epoch=0, updates=0, seconds=0, valid_loss=loss))
        self.keep_as_best()
        report(
            f"before any update: loss {loss:.3f}"
            + (", in mixed precision" if self.device.mixed_precision else "")
        )

    def batches(self, epoch: int) -> list[np.ndarray]:
        config = self.config
        return self.pairs.batches(config.batch_size, config.batch_unit, (config.seed, epoch))

    def _loss(self, pairs: Pairs, rows: Any) -> Tensor:
        sources, targets = ([side[row] for row in rows] for side in (pairs.source, pairs.target))
        with autocast(self.device):
            return losses(self.model, sources, targets, self.config.label_smoothing).sum()

    def _gradient(self, rows: np.ndarray, symbols: int) -> float:
        """A batch that does not fit in memory is taken again in more parts."""
        for halvings in range(len(rows).bit_length() + 1):
            self.optimizer.zero_grad()
            try:
                total = 0.0
                for part in np.array_split(rows, min(2**halvings, len(rows))):
                    loss = self._loss(self.pairs, part)
                    self.scaler.scale(loss / symbols).backward()
                    total += loss.item()
                return total
            except torch.OutOfMemoryError:
                continue
        raise NsmtError(f"{TOO_LARGE} `pretrained: {{lora: 16}}` needs far less.")

    def update(self, rows: np.ndarray, rate: float) -> tuple[float, int]:
        # Dropout follows from the update's number, so a resumed training draws the same.
        torch.manual_seed(hash((self.config.seed, self.at.updates)))
        symbols = int(self.pairs.target.lengths[rows].sum())
        loss = self._gradient(rows, symbols)
        if self.config.clip_norm:
            self.scaler.unscale_(self.optimizer)
            torch.nn.utils.clip_grad_norm_(self.weights.values(), self.config.clip_norm)
        self.optimizer.param_groups[0]["lr"] = rate
        self.scaler.step(self.optimizer)
        self.scaler.update()
        return loss, symbols

    @torch.no_grad()
    def validation_loss(self) -> float:
        def summed(rows: list[int]) -> list[float]:
            return [self._loss(self.valid, rows).item()]

        self.model.eval()
        batches = self.valid.batches(self.config.batch_size, self.config.batch_unit, (0,))
        loss = sum(part for rows in batches for part in in_parts(summed, rows.tolist()))
        self.model.train()
        return loss / int(self.valid.target.lengths.sum())

    def keep_as_best(self) -> None:
        self.best = state_file.on_cpu(self.weights)

    def save(self) -> None:
        adam = state_file.optimizer_groups("adam", self.optimizer.state_dict())
        notes = {"progress": asdict(self.at), "scaler": self.scaler.state_dict()}
        state_file.save(self.state_path, {"model": self.weights, "best": self.best, **adam}, notes)


def _languages(data: Path, stated: str | None) -> list[str]:
    """Give the source's and the target's, as exactly as the study or the script tells."""
    return [
        code if code == "en" else stated or variant_in(_sample(data, role), code)
        for role, code in zip(("source", "target"), Reading.load(data).languages, strict=True)
    ]


def _sample(data: Path, role: str) -> list[str]:
    lines = read_lines(data, f"train.{role}.text")
    return lines[:: len(lines) // _LINES_AT_ONCE + 1]


def _write_numbers(tokenizer: Any, template: str, training: Training, report: Report) -> None:
    reading = Reading.load(training.data)

    def parts(split: str, role: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        lines = read_lines(training.data, f"{split}.{role}.text")
        if role == "source" and (reading.form.labels or reading.form.context):
            tokens = read_lines(training.data, f"{split}.source.tokens")
            lines = [detokenise(line.split(), reading.languages[0]) for line in tokens]
        for at in range(0, len(lines), _LINES_AT_ONCE):
            some = lines[at : at + _LINES_AT_ONCE]
            sources = {"text": [template.replace("{source}", line) for line in some]}
            given = sources if role == "source" else {"text_target": some}
            part = as_part(
                tokenizer(**given, truncation=True, max_length=_MOST_SYMBOLS)["input_ids"]
            )
            unknown = (part[0] == tokenizer.unk_token_id).mean()
            if (split, at) == ("train", 0) and unknown > _MOST_UNKNOWN:
                report(f"warning: {unknown:.0%} of the {role}'s symbols are unknown to this model")
            yield part

    for split in ("train", "valid"):
        for role in ("source", "target"):
            write_sentences(training.scratch, f"{split}.{role}", parts(split, role))


def _with_adapters(model: Any, rank: int) -> Any:
    try:
        import peft
    except ImportError:
        raise NsmtError("LoRA needs peft: run `pip install '.[huggingface]'`.") from None
    config = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
    return peft.get_peft_model(model, config)


@dataclass(frozen=True, kw_only=True)
class FineTuning:
    """What is fine-tuned, and how."""

    base: hub.Model
    rank: int
    """Of the LoRA adapters; 0 trains the whole model."""
    prompt: str | None
    variant: str | None
    """The corpus's, such as zh-TW."""
    settings: Mapping[str, Any]
    """Those of `TrainConfig`. The learning rate may be left out."""


def fine_tune(wanted: FineTuning, training: Training, device: Device, report: Report) -> Trained:
    configure(device)
    torch.manual_seed(training.seed)
    base, rank = wanted.base, wanted.rank
    base.fetch(report, latest=False)
    tokenizer, model = base.load()
    if not model.config.is_encoder_decoder:
        raise NsmtError(
            f"{base.name} is no encoder-decoder, so `pretrained` cannot fine-tune it. "
            "Score it as an outside system, with `huggingface`."
        )
    device, parameters = without_overflow(device, base), model.num_parameters()
    prompt = wanted.prompt or (_T5_PROMPT if is_t5(base) else None)
    languages = _languages(training.data, wanted.variant)
    template = template_of(prompt, languages, set_direction(tokenizer, languages, prompt))
    _write_numbers(tokenizer, template, training, report)
    rate = _RATES["lora" if rank else "t5" if is_t5(base) else "other"]
    config = TrainConfig(training.seed, **{"learning_rate": rate, **wanted.settings})
    model = on_device(_with_adapters(model, rank) if rank else model, device)
    learner = _FineTuner(model, config, training, device)
    if not learner.at.curve:
        learner.begin(report)
    stopped_by = "max_updates" if config.max_updates == 0 else learner.run(report)
    model.load_state_dict(learner.best, strict=False)
    # Whole and in one file, so that translating needs neither the Hub nor peft.
    whole = model.merge_and_unload() if rank else model
    whole.save_pretrained(training.output / "model", max_shard_size="1000GB")
    tokenizer.save_pretrained(training.output / "model")
    write_json(
        training.output / PROMPT, {"format": FORMAT, "prompt": prompt, "languages": languages}
    )
    copy_reading(training.data, training.output)
    return Trained(parameters, stopped_by, learner.at.curve)
