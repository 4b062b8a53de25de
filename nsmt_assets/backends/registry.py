"""The backends that there are. Listing them does not import torch."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from nsmt_assets.backends.backend import Backend, Output
from nsmt_assets.backends.fairseq.backend import FairseqBackend
from nsmt_assets.backends.hub import Model
from nsmt_assets.backends.native.backend import NativeBackend
from nsmt_assets.backends.native.engine import DECODERS
from nsmt_assets.backends.outside.api import ApiModel
from nsmt_assets.backends.outside.command import Command
from nsmt_assets.backends.outside.huggingface import HuggingFaceModel
from nsmt_assets.backends.outside.stored import OutputFiles
from nsmt_assets.backends.phrase.backend import PhraseBackend
from nsmt_assets.backends.pretrained.backend import PretrainedBackend
from nsmt_assets.backends.trainable import Request, Trainable

TRAINABLE: list[type[Trainable]] = [NativeBackend, FairseqBackend, PhraseBackend, PretrainedBackend]

DEFAULT_ARCHITECTURES = ("lstm", "lstm_attention", "transformer")
"""Frozen, so that no new architecture is trained by a study that does not name it."""
ENGINES = (NativeBackend.engine, FairseqBackend.engine)
"""What a study's `engine` chooses among, where several backends have an architecture."""
DECODING_ENGINES = tuple(DECODERS)


def architectures() -> list[str]:
    return list(dict.fromkeys(name for backend in TRAINABLE for name in backend.architectures()))


def option_blocks() -> dict[str, type]:
    return {backend.engine: backend.options for backend in TRAINABLE if backend.options}


def trainable(request: Request, blocks: Mapping[str, Mapping[str, Any]]) -> Trainable:
    able = [backend for backend in TRAINABLE if request.architecture in backend.architectures()]
    chosen = next((backend for backend in able if backend.engine == request.engine), able[0])
    return chosen(replace(request, options=blocks.get(chosen.engine, {})))


def outside(
    language: str,
    folder: Path,
    *,
    outputs: Mapping[str, Output] | None = None,
    encoding: str | None = None,
    field: str | None = None,
    command: str | None = None,
    huggingface: str | None = None,
    revision: str | None = None,
    api: str | None = None,
    model: str | None = None,
    key_env: str | None = None,
    concurrency: int = 1,
    options: Mapping[str, Any] | None = None,
    prompt: str | None = None,
    context: int = 0,
    version: str | None = None,
    max_minutes: float | None = None,
) -> Backend:
    """Someone else's system, by the keys of a study whose file lies in `folder`."""
    if outputs:
        return OutputFiles(outputs, encoding, field, prompt, version)
    if command:
        return Command(command, language, folder, prompt, version, max_minutes)
    if api and model:
        return ApiModel(
            api=api,
            model=model,
            language=language,
            key_env=key_env,
            concurrency=concurrency,
            prompt=prompt,
            context=context,
            options=options or {},
            version=version,
        )
    found = Model.for_language(str(huggingface), language, folder, revision)
    return HuggingFaceModel(found, language, prompt, version, context)
