"""fairseq's own model, criterion, optimiser, batching and trainer, on our numbered data."""

from nsmt_assets.backends.fairseq.patches import import_fairseq

import_fairseq()

import logging
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from fairseq import options, utils
from fairseq.data import Dictionary, LanguagePairDataset, data_utils
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.tasks.translation import TranslationTask
from fairseq.trainer import Trainer
from torch import Tensor

from nsmt_assets.backends.device import Device
from nsmt_assets.backends.fairseq.arguments import model_flags, training_flags
from nsmt_assets.backends.memory import in_parts
from nsmt_assets.backends.native.config import ModelConfig
from nsmt_assets.backends.native.engine import TrainingJob
from nsmt_assets.backends.native.training import state_file
from nsmt_assets.backends.native.training.dataset import Pairs
from nsmt_assets.backends.native.training.loop import Learner
from nsmt_assets.backends.native.training.schedule import Progress
from nsmt_assets.errors import NsmtError

_log = logging.getLogger("fairseq")


def dictionary(size: int) -> Any:
    """fairseq's numbers are ours plus one, and a symbol's name is our number."""
    made = Dictionary()
    for number in range(len(made) - 1, size):
        made.add_symbol(str(number))
    return made


def build(model: ModelConfig, device: Device, more_flags: list[str]) -> tuple[Any, Any, Any]:
    """fairseq's settings, task and model."""
    flags = [*model_flags(model), *more_flags, *(["--cpu"] if device.name == "cpu" else [])]
    _log.info("flags: %s", " ".join(flags))
    flags += ["data", "--source-lang=source", "--target-lang=target", "--distributed-world-size=1"]
    settings = convert_namespace_to_omegaconf(
        options.parse_args_and_arch(options.get_training_parser(), flags)
    )
    source = dictionary(model.vocabulary_size)
    target = source if model.share_embeddings else dictionary(model.target_size)
    task = TranslationTask(settings.task, source, target)
    utils.set_torch_seed(settings.common.seed)
    return settings, task, task.build_model(settings.model)


class Shifted:
    """Sentences in fairseq's numbers."""

    def __init__(self, sentences: Any) -> None:
        self.sentences = sentences

    def __len__(self) -> int:
        return len(self.sentences)

    def __getitem__(self, row: int) -> Tensor:
        return torch.from_numpy(np.asarray(self.sentences[row], dtype=np.int64) + 1)


class FairseqLearner(Learner):
    def __init__(self, job: TrainingJob, device: Device) -> None:
        self.config, self.state_path = job.training, job.scratch / state_file.NAME
        flags = training_flags(job.training)
        if device.mixed_precision and device.name == "cuda":
            flags.append("--amp")
        settings, self.task, self.model = build(job.model, device, flags)
        criterion = self.task.build_criterion(settings.criterion)
        self.trainer = Trainer(settings, self.task, self.model, criterion)
        _log.info("%s", self.model)
        self.train_set, self.valid_set = (
            self._dataset(Pairs(job.data, split)) for split in ("train", "valid")
        )
        self._train_batches = self._batched(self.train_set)
        self.at = Progress()
        self.best_weights: dict[str, Tensor] = {}
        if self.state_path.exists():
            self._restore()

    def _dataset(self, pairs: Pairs) -> Any:
        return LanguagePairDataset(
            *(Shifted(pairs.source), pairs.source.lengths, self.task.source_dictionary),
            *(Shifted(pairs.target), pairs.target.lengths, self.task.target_dictionary),
        )

    def _batched(self, dataset: Any) -> list[np.ndarray]:
        size, longest = (
            self.config.batch_size,
            max(dataset.src_sizes.max(), dataset.tgt_sizes.max()),
        )
        by_tokens = self.config.batch_unit == "tokens"
        limit = {"max_tokens": max(size, int(longest))} if by_tokens else {"max_sentences": size}
        with data_utils.numpy_seed(self.config.seed):
            order = dataset.ordered_indices()
        return list(dataset.batch_by_size(order, required_batch_size_multiple=8, **limit))

    def batches(self, epoch: int) -> list[np.ndarray]:
        order = np.random.default_rng((self.config.seed, epoch)).permutation(
            len(self._train_batches)
        )
        return [self._train_batches[index] for index in order]

    def update(self, rows: np.ndarray, rate: float) -> tuple[float, int]:
        sample = self.train_set.collater([self.train_set[row] for row in rows])
        losses: list[Tensor] = []
        hook = self.trainer.criterion.register_forward_hook(
            lambda _, given, output: losses.append(output[0].detach())
        )
        self.trainer.optimizer.set_lr(rate)
        try:
            stepped = self.trainer.train_step([sample], raise_oom=True)
        except FloatingPointError:
            return float("nan"), sample["ntokens"]
        except torch.OutOfMemoryError:
            # Left to itself, fairseq would skip the batch.
            raise NsmtError(
                "A batch does not fit in the device's memory. Lower training.batch_size, or use "
                "the torch engine, which splits it."
            ) from None
        finally:
            hook.remove()
        if stepped is None:
            _log.warning("update %d overflowed, and changed no weight", self.at.updates + 1)
        return float(losses[0]), sample["ntokens"]

    def validation_loss(self) -> float:
        def summed(rows: list[int]) -> list[float]:
            sample = self.valid_set.collater([self.valid_set[row] for row in rows])
            sample = utils.move_to_cuda(sample) if self.trainer.cuda else sample
            return [float(self.task.valid_step(sample, self.model, self.trainer.criterion)[0])]

        batches = self._batched(self.valid_set)
        loss = sum(part for rows in batches for part in in_parts(summed, list(rows)))
        return loss / int(self.valid_set.tgt_sizes.sum())

    def keep_as_best(self) -> None:
        self.best_weights = state_file.on_cpu(self.model.state_dict())

    def save(self) -> None:
        """fairseq seeds dropout by the update's number, so no generator need be kept."""
        adam = state_file.optimizer_groups("adam", self.trainer.optimizer.state_dict())
        groups = {
            "model": state_file.on_cpu(self.model.state_dict()),
            "best": self.best_weights,
            **{g: {k: torch.as_tensor(v) for k, v in state.items()} for g, state in adam.items()},
        }
        notes = {"progress": asdict(self.at), "updates": self.trainer.get_num_updates()}
        state_file.save(self.state_path, groups, notes)

    def _restore(self) -> None:
        groups, notes = state_file.load(self.state_path)
        self.at, self.best_weights = Progress(**notes["progress"]), groups.get("best", {})
        self.model.load_state_dict(groups["model"])
        adam = {
            n: s | {"step": int(s["step"])}
            for n, s in state_file.optimizer_states("adam", groups).items()
        }
        optimizer = self.trainer.optimizer
        optimizer.load_state_dict({**optimizer.state_dict(), "state": adam})
        self.trainer.set_num_updates(notes["updates"])
