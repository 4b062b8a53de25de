"""What a model is, and how it is trained."""

from dataclasses import dataclass

PAD, EOS, UNK = 0, 1, 2


@dataclass(frozen=True)
class ModelConfig:
    architecture: str
    vocabulary_size: int
    target_size: int
    """The vocabulary lists the target side's symbols first; the output layer covers only them."""
    layers: int
    width: int
    dropout: float
    share_embeddings: bool
    feed_forward: int = 0
    heads: int = 1
    pre_norm: bool = True
    input_feeding: bool = False
    like_fairseq: bool = False
    """Whether layers, positions and the end of a search are fairseq's, so that its weights fit."""
    reconstruct: str | None = None
    """The states that a reconstructor reads: encoder, decoder or both."""
    second_encoder: bool = False
    """Whether what follows a source's first end symbol is a second source, with its own encoder."""
    starts_local: bool = False
    """Whether a Transformer's attention begins on near positions and like symbols."""


@dataclass(frozen=True)
class TrainConfig:
    seed: int
    batch_size: int
    batch_unit: str
    learning_rate: float
    warmup_updates: int
    schedule: str
    label_smoothing: float
    weight_decay: float
    clip_norm: float
    patience: int
    max_epochs: int | None = None
    max_updates: int | None = None
    max_minutes: float | None = None
    reconstruction_weight: float = 1.0
    optimiser: str = "adam"
    averaged: bool = False
    """Whether a running mean of the weights is what is validated and kept."""
