"""Loading a model whose files are all here.

transformers is given folders and never names. For a name it asks the Hub at each load, and may
start a conversion that downloads the weights a second time.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

import torch
import transformers
from safetensors import SafetensorError

from nsmt_assets.backends.hub import layout
from nsmt_assets.errors import NsmtError

_LOCAL = {"local_files_only": True, "trust_remote_code": False}
_QUANTISED_FOR_KERNELS = ("mxfp4", "fp8")


class Model(Protocol):
    """Where a model's files lie. `hub.Model` describes each property."""

    @property
    def name(self) -> str: ...

    @property
    def folder(self) -> Path | None: ...

    @property
    def place(self) -> Path | None: ...

    @property
    def base(self) -> "Model | None": ...


def load(model: Model, dtype: torch.dtype | None) -> tuple[Any, Any]:
    transformers.logging.disable_progress_bar()
    try:
        with _without_kernels():
            network = _network(model, dtype or torch.float32)
        tokenizer = _tokenizer(model, network.config)
    except (OSError, ValueError, ImportError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise NsmtError(
            f"The Hugging Face model {model.name} does not load from {model.place}: {cause}"
        ) from None
    # Messages then name it as the study does, and not by its place in the cache.
    tokenizer.name_or_path = network.name_or_path = str(model.folder or model.name)
    return tokenizer, network.eval()


@contextmanager
def _without_kernels() -> Iterator[None]:
    """Some layers download a kernel as they are built, and obey only this variable."""
    name = "USE_HUB_KERNELS"
    before, os.environ[name] = os.environ.get(name), "NO"
    try:
        yield
    finally:
        if before is None:
            del os.environ[name]
        else:
            os.environ[name] = before


def _tokenizer(model: Model, config: Any) -> Any:
    if model.base and model.place and not layout.has_tokeniser(model.place):
        return _tokenizer(model.base, config)
    side = "right" if config.is_encoder_decoder else "left"
    return transformers.AutoTokenizer.from_pretrained(
        str(model.place), config=config, padding_side=side, **_LOCAL
    )


def _network(model: Model, dtype: torch.dtype) -> Any:
    place = str(model.place)
    if model.base:
        return _adapted(_network(model.base, dtype), place)
    config = transformers.AutoConfig.from_pretrained(place, **_LOCAL)
    # A model's own settings can ask for kernels too: for attention, and for quantised weights.
    if config._attn_implementation not in ("eager", "sdpa"):
        config._attn_implementation = None
    quantised = getattr(config, "quantization_config", None) or {}
    if quantised.get("quant_method") in _QUANTISED_FOR_KERNELS:
        quantised["dequantize"] = True
    kind = (
        transformers.AutoModelForSeq2SeqLM
        if config.is_encoder_decoder
        else transformers.AutoModelForCausalLM
    )
    network = kind.from_pretrained(place, config=config, dtype=dtype, use_kernels=False, **_LOCAL)
    # Some models state the wrong class of tokeniser, and transformers knows them by their names.
    network.config.name_or_path = str(model.folder or model.name)
    return network


def _adapted(network: Any, adapter: str) -> Any:
    """Merge the adapter in, so that the result decodes and fine-tunes as any other model."""
    import peft

    adapted = peft.PeftModel.from_pretrained(network, adapter, local_files_only=True)
    if adapted.active_peft_config.is_prompt_learning:
        raise ValueError("it is a learnt prompt, and only adapters of the weights can be used.")
    return adapted.merge_and_unload().requires_grad_(True)
