"""Getting translations from someone else's system: a file, a command or a Hugging Face model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from nsmt_assets.backends.native.engine import Device
from nsmt_assets.errors import NsmtError
from nsmt_assets.text.commands import run_on_lines
from nsmt_assets.text.languages import STUDY_LANGUAGES
from nsmt_assets.text.textfile import read_lines, same_length, split_lines

_BATCH = 16


def from_file(path: Path, encoding: str | None, test_set: str, sources: Sequence[str]) -> list[str]:
    return same_length((f"The test set {test_set}", sources), (path, read_lines(path, encoding)))


def from_command(command: str, folder: Path, language: str, sources: Sequence[str]) -> list[str]:
    command = command.replace("{language}", language)
    name = f"the output of `{command}`"
    return same_length(
        ("The input", sources), (name, split_lines(run_on_lines(command, sources, folder), name))
    )


def load_huggingface(name: str) -> tuple[Any, Any, Any]:
    """The configuration, the tokenizer and the model."""
    try:
        import transformers
    except ImportError:
        raise NsmtError(
            "A Hugging Face system needs the extra: run `pip install '.[huggingface]'` in the "
            "checkout."
        ) from None
    try:
        config = transformers.AutoConfig.from_pretrained(name)
        translates = config.is_encoder_decoder
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            name, padding_side="right" if translates else "left"
        )
        kind = (
            transformers.AutoModelForSeq2SeqLM if translates else transformers.AutoModelForCausalLM
        )
        model = kind.from_pretrained(name).eval()
    except (OSError, ValueError) as error:
        raise NsmtError(
            f"The Hugging Face model {name} does not load: {str(error).splitlines()[0]}"
        ) from None
    return config, tokenizer, model


def from_huggingface(
    name: str,
    prompt: str | None,
    language: str,
    sources: Sequence[str],
    device: Device,
    report: Callable[[str], None],
) -> tuple[list[str], str | None]:
    """The translations, and the model's revision. `prompt` may hold {language} and {source}."""
    import torch

    config, tokenizer, model = load_huggingface(name)
    translates, model = config.is_encoder_decoder, model.to(device.name)
    torch.set_num_threads(device.threads)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    template = (prompt or "").replace("{language}", STUDY_LANGUAGES.get(language, language))
    texts = [
        template.replace("{source}", source) if "{source}" in template else template + source
        for source in sources
    ]
    if chats := not translates and bool(tokenizer.chat_template):
        turns = [[{"role": "user", "content": text}] for text in texts]
        texts = tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)
    outputs: list[str] = []
    for start in range(0, len(texts), _BATCH):
        if start % (10 * _BATCH) == 0:
            report(f"translated {start:,} of {len(texts):,} sentences")
        batch = tokenizer(
            texts[start : start + _BATCH],
            return_tensors="pt",
            padding=True,
            add_special_tokens=not chats,
        ).to(device.name)
        length = batch["input_ids"].size(1)
        generated = model.generate(**batch, max_new_tokens=2 * length + 10, do_sample=False)
        outputs += tokenizer.batch_decode(
            generated if translates else generated[:, length:], skip_special_tokens=True
        )
    return outputs, getattr(config, "_commit_hash", None)
