"""The forward pass of a BERT-shaped encoder (Devlin et al. 2019), read from safetensors.

The `transformers` library computes the same, as the tests check, but importing it takes longer
than reading a short file does.
"""

import json
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional

from nsmt_assets.parsing.int8 import Int8Linear

LINEAR = ("qkv", "attended", "up", "down")
_PARTS = {
    "attended": "attention.output.dense",
    "attention_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "output_norm": "output.LayerNorm",
}


class Layer(nn.Module):
    def __init__(self, width: int, inner: int, heads: int, epsilon: float) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * width, device="meta")
        self.attended = nn.Linear(width, width, device="meta")
        self.attention_norm = nn.LayerNorm(width, epsilon)
        self.up = nn.Linear(width, inner, device="meta")
        self.down = nn.Linear(inner, width, device="meta")
        self.output_norm = nn.LayerNorm(width, epsilon)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        """States are [batch, length, width]; a mask, [batch, 1, 1, length], is false at padding."""
        query, key, value = (
            self.qkv(states).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        )
        mixed = functional.scaled_dot_product_attention(query, key, value, mask)
        states = self.attention_norm(states + self.attended(mixed.transpose(1, 2).flatten(2)))
        return self.output_norm(states + self.down(functional.gelu(self.up(states))))

    def quantise(self) -> None:
        """Multiply in integers from now on. Eight such layers keep a state's cosine near 0.99."""
        for name in LINEAR:
            linear = getattr(self, name)
            setattr(self, name, Int8Linear(linear.weight, linear.bias))


class Transformer(nn.Module):
    """The first `depth` layers of the encoder in a folder, frozen."""

    def __init__(self, folder: Path, depth: int) -> None:
        super().__init__()
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self.width: int = config["hidden_size"]
        epsilon = config["layer_norm_eps"]
        shape = self.width, config["intermediate_size"], config["num_attention_heads"], epsilon
        self.layers = nn.ModuleList(Layer(*shape) for _ in range(depth))
        self.norm = nn.LayerNorm(self.width, epsilon)
        with safe_open(folder / "model.safetensors", "pt") as file:
            names = {name.removeprefix("roberta."): name for name in file.keys()}  # noqa: SIM118

            def read(name: str) -> Tensor:
                return file.get_tensor(names[name]).float()

            self.subwords = read("embeddings.word_embeddings.weight")
            # RoBERTa numbers its positions from after the padding symbol's.
            first = config["pad_token_id"] + 1
            self.positions = (
                read("embeddings.position_embeddings.weight")[first:]
                + read("embeddings.token_type_embeddings.weight")[0]
            )
            weights = {}
            for kind in ("weight", "bias"):
                weights[f"norm.{kind}"] = read(f"embeddings.LayerNorm.{kind}")
                for at in range(depth):
                    theirs = f"encoder.layer.{at}"
                    weights[f"layers.{at}.qkv.{kind}"] = torch.cat(
                        [
                            read(f"{theirs}.attention.self.{p}.{kind}")
                            for p in ("query", "key", "value")
                        ]
                    )
                    for ours, part in _PARTS.items():
                        weights[f"layers.{at}.{ours}.{kind}"] = read(f"{theirs}.{part}.{kind}")
        self.load_state_dict(weights, assign=True)
        self.requires_grad_(False)

    def embedded(self, ids: Tensor) -> Tensor:
        """The first layer's input, for rows of subwords that have no padding."""
        states: Tensor = self.norm(self.subwords[ids] + self.positions[: ids.shape[1]])
        return states

    def forward(self, states: Tensor, layers: range) -> Tensor:
        for at in layers:
            states = self.layers[at](states, None)
        return states
