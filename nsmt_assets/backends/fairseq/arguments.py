"""A model's and a training's settings as the flags of fairseq-train."""

from nsmt_assets.backends.native.config import ModelConfig, TrainConfig

_MOST_SYMBOLS = 8192


def model_flags(model: ModelConfig) -> list[str]:
    both: dict[str, object] = {"layers": model.layers, "embed-dim": model.width}
    flags = [
        f"--dropout={model.dropout}",
        f"--max-source-positions={_MOST_SYMBOLS}",
        f"--max-target-positions={_MOST_SYMBOLS}",
        "--share-decoder-input-output-embed",
        *(["--share-all-embeddings"] if model.share_embeddings else []),
    ]
    if model.architecture == "transformer":
        both |= {"ffn-embed-dim": model.feed_forward, "attention-heads": model.heads}
        flags += ["--arch=transformer"]
        if model.pre_norm:
            flags += ["--encoder-normalize-before", "--decoder-normalize-before"]
    else:
        both |= {"hidden-size": model.width}
        flags += [
            "--arch=lstm",
            "--encoder-bidirectional",
            f"--decoder-out-embed-dim={model.width}",
            f"--decoder-attention={int(model.architecture == 'lstm_attention')}",
        ]
    return flags + [f"--{side}-{k}={v}" for side in ("encoder", "decoder") for k, v in both.items()]


def training_flags(training: TrainConfig) -> list[str]:
    """The batches, the schedule and the stopping are set by the loop that both engines share."""
    return [
        f"--seed={training.seed % 2**31}",
        "--optimizer=adam",
        "--adam-betas=(0.9, 0.98)",
        f"--lr={training.learning_rate}",
        f"--weight-decay={training.weight_decay}",
        f"--clip-norm={training.clip_norm}",
        "--criterion=label_smoothed_cross_entropy",
        f"--label-smoothing={training.label_smoothing}",
    ]
